// A generic type, a trait and a function whose names the mangling must escape.

fn keep<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

struct Stack<T>(Vec<T>);

impl<T> Drop for Stack<T> {
    #[inline(never)]
    fn drop(&mut self) {
        keep(self.0.len());
    }
}

#[inline(never)]
fn größe(x: usize) -> usize {
    keep(x) * 3
}

fn main() {
    let stack = Stack(vec![größe(1)]);
    keep(&stack);
}
