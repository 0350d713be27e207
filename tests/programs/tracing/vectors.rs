// Allocates through Rust's standard library, from one function of its own.

#[inline(never)]
fn gather(count: usize) -> Vec<String> {
    let mut words = Vec::new();
    for number in 0..count {
        words.push(number.to_string());
    }
    words
}

fn main() {
    println!("{}", gather(std::env::args().count() * 1000).len());
}
