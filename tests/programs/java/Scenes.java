// usage: java demo.Scenes SCENE
// Each scene prints `NAME NUMBER` lines with its own figures.
package demo;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import java.util.zip.Deflater;

public class Scenes {
    static long sink = 3;
    static Object kept;

    // To look it up takes milliseconds, which would count as the work that is timed.
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    static double seconds() { return THREADS.getCurrentThreadCpuTime() / 1e9; }

    static long allocated() {
        return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    static void repeat(String name, double length, Runnable work) {
        double start = seconds();
        while (seconds() - start < length) work.run();
        System.out.println(name + " " + (seconds() - start));
    }

    static long refine(long x) {
        long y = x ^ 5;
        y = y * y * x * y * x * y * x * y * x * y * x * y * x * y * x * y; // the hot line
        return y ^ y >>> 7;
    }

    static void solve() {
        long x = sink;
        for (int i = 0; i < 50000; i++) x = refine(x);
        sink = x;
    }

    static long total(List<Integer> numbers) {
        long sum = 0;
        for (int number : numbers) sum += number;
        return sum;
    }

    // It is compiled while it runs, with `total` and the boxing inlined.
    static void boxAndSum() {
        double inTotal = 0;
        for (double end = seconds() + 1.2; seconds() < end;) {
            List<Integer> numbers = new ArrayList<>();
            for (int i = 0; i < 10000; i++) numbers.add(i);
            double start = seconds();
            for (int i = 0; i < 100; i++) sink += total(numbers);
            inTotal += seconds() - start;
        }
        System.out.println("total " + inTotal);
    }

    static void squeeze(byte[] in) {
        Deflater deflater = new Deflater(9);
        deflater.setInput(in);
        deflater.finish();
        while (!deflater.finished()) deflater.deflate(new byte[1 << 15]);
        deflater.end();
    }

    static void buffers() { for (int i = 0; i < 100_000; i++) kept = new byte[4096]; }
    static void boxes() { for (int i = 0; i < 12_000_000; i++) kept = new long[2]; }

    static void waitForMonitor(Object monitor) { synchronized (monitor) { sink++; } }
    static void waitForLock(ReentrantLock lock) { lock.lock(); lock.unlock(); }

    static void locks() throws Exception {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch latch = new CountDownLatch(1);
        Thread[] threads = {timed("waitForMonitor", () -> waitForMonitor(monitor)),
                            timed("waitForLock", () -> waitForLock(lock)),
                            new Thread(() -> idle(latch))};
        lock.lock();
        synchronized (monitor) {
            for (Thread thread : threads) thread.start();
            Thread.sleep(600);
        }
        lock.unlock();
        latch.countDown();
        for (Thread thread : threads) thread.join();
    }

    static Thread timed(String name, Runnable wait) {
        return new Thread(() -> {
            long start = System.nanoTime();
            wait.run();
            double waited = (System.nanoTime() - start) / 1e9;
            System.out.println(name + " " + waited);
        });
    }

    static void idle(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    // Two classes of one shape, so that each takes the other's addresses once that is unloaded.
    public static class PlugA implements LongUnaryOperator {
        public long applyAsLong(long x) { for (int i = 0; i < 3_000_000; i++) x = x * x + i; return x; }
    }

    public static class PlugB implements LongUnaryOperator {
        public long applyAsLong(long x) { for (int i = 0; i < 3_000_000; i++) x = x * x + i; return x; }
    }

    static class Loader extends ClassLoader {
        LongUnaryOperator load(String name) throws Exception {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream in = Scenes.class.getResourceAsStream(name + ".class")) {
                for (int next; (next = in.read()) >= 0;) bytes.write(next);
            }
            return (LongUnaryOperator) defineClass(null, bytes.toByteArray(), 0, bytes.size())
                .getConstructor().newInstance();
        }
    }

    static void runA() throws Exception { sink = new Loader().load("Scenes$PlugA").applyAsLong(sink); }
    static void runB() throws Exception { sink = new Loader().load("Scenes$PlugB").applyAsLong(sink); }

    static int length(int[] array) { return array.length; }
    static int dive(int depth) { return dive(depth + 1) + 1; }

    // The JVM handles these with SIGSEGV.
    static long faults() {
        long sum = 0;
        for (int i = 1; i <= 50_000_000; i++) {
            try {
                sum = sum * 31 + length(i % 2_000_000 == 0 ? null : new int[3]);
            } catch (NullPointerException error) {
                sum++;
            }
        }
        for (int i = 0; i < 20; i++) {
            try {
                dive(0);
            } catch (StackOverflowError error) {
                sum++;
            }
        }
        return sum;
    }

    static class Worker extends Thread {
        final String name = "not the thread's name";

        Worker(String given) { super(given); }

        public void run() {
            if (getName().equals("before")) setName("a thread that has renamed itself");
            repeat("solve", 0.05, Scenes::solve);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "line":
                repeat("solve", 1, Scenes::solve);
                break;
            case "boxes":
                boxAndSum();
                break;
            case "native":
                byte[] in = new byte[1 << 14];
                Random random = new Random(1);
                for (int i = 0; i < in.length; i++) in[i] = (byte) random.nextInt(6);
                repeat("squeeze", 0.6, () -> squeeze(in));
                break;
            case "heap":
                long start = allocated();
                buffers();
                long middle = allocated();
                boxes();
                long end = allocated();
                System.out.println("buffers " + (middle - start) + "\nboxes " + (end - middle));
                break;
            case "locks":
                locks();
                break;
            case "threads":
                new Worker("order-service-w\u00f6rker-17").start();
                new Worker("before").start();
                break;
            case "unload":
                for (int i = 0; i < 25; i++) {
                    runA();
                    System.gc();
                    runB();
                    System.gc();
                }
                break;
            case "service":
                for (int i = 0; i < 3; i++) Mixed.turn(i, 150_000_000);
                System.out.println("ready");
                System.in.read();
                Mixed.main(new String[] {"1.8"});
                System.in.read();
                break;
            default:
                System.out.println(faults() + " " + System.getenv().keySet());
        }
    }
}
