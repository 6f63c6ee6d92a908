// Rein is a full-screen terminal coding assistant: you see every step, what you
// approved is exactly what is written, and every change can be undone.
package main

import (
	"os"

	"rein/app/cli"
)

func main() { os.Exit(cli.Main()) }
