//go:build linux

// Peak runs a command, and prints its nanoseconds by the clock and on all cores, and its peak memory in KiB.
// A process inherits the peak of its parent, so the benchmark cannot start the command itself.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	cmd := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 { // A bad answer is an answer.
		log.Fatal(err)
	}
	ended := cmd.ProcessState
	cpu := ended.UserTime() + ended.SystemTime()
	fmt.Println(time.Since(start).Nanoseconds(), cpu.Nanoseconds(), ended.SysUsage().(*syscall.Rusage).Maxrss)
}
