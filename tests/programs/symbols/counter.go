// A method, an inlined function, and a name that looks like a compiler's suffix.
package main

import "os"

type counter struct{ total int }

func square(x int) int { return x*x + len(os.Args) }

//go:noinline
func (c *counter) add(x int) { c.total += square(x) }

//go:noinline
func cold(x int) int { return x - 3 }

func main() {
	var c counter
	c.add(len(os.Args))
	os.Exit(cold(c.total))
}
