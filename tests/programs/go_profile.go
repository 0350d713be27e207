// Writes a heap profile and a CPU profile with Go's own writer of the pprof format.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var state uint64

//go:noinline
func allocate() {
	for i := 0; i < 100; i++ {
		kept = append(kept, make([]byte, 1<<16))
	}
}

//go:noinline
func compute() {
	for i := 0; i < 200000000; i++ {
		state = state*3 + 1
	}
}

func main() {
	runtime.MemProfileRate = 1
	allocate()
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	compute()
	pprof.StopCPUProfile()
}
