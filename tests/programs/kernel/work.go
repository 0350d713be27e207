// Spends its time on goroutines: in plain code, in the vDSO and in the runtime's allocator.
package main

import (
	"sync"
	"time"
)

var kept [][]byte

//go:noinline
func crunch(steps int) uint32 {
	state := uint32(1)
	for i := 0; i < steps; i++ {
		state = state*1664525 + 1013904223
		state ^= state >> 13
	}
	return state
}

//go:noinline
func descend(depth int) uint32 {
	if depth == 0 {
		return crunch(100_000_000)
	}
	return descend(depth-1) + 1
}

//go:noinline
func watchClock() {
	for i := 0; i < 3_000_000; i++ {
		time.Now()
	}
}

//go:noinline
func allocate() {
	for i := 0; i < 5000; i++ {
		kept = append(kept[:i%8], make([]byte, 40_000))
	}
}

func main() {
	var done sync.WaitGroup
	for _, job := range []func(){func() { descend(200) }, watchClock, allocate} {
		done.Add(1)
		go func(job func()) {
			defer done.Done()
			job()
		}(job)
	}
	done.Wait()
	println("done")
}
