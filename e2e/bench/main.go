// Command bench measures Trimtab's speed and memory against baselines in the same run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

var out = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)

func main() {
	only := flag.String("only", "review,scaling,check,apiserver,memory", "parts to run")
	flag.Parse()
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	parts := map[string]func() error{"review": benchReviews, "scaling": benchScaling, "check": benchCheck, "apiserver": benchAPIServer, "memory": benchMemory}
	for name := range strings.SplitSeq(*only, ",") {
		err := fmt.Errorf("unknown part %q", name)
		if part := parts[name]; part != nil {
			err = errors.Join(part(), out.Flush())
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			os.Exit(1)
		}
	}
}

func heading(title string, columns ...string) {
	fmt.Printf("\n%s\n", title)
	row(columns...)
}

func row(cells ...string) {
	_, _ = fmt.Fprintln(out, strings.Join(cells, "\t"))
}

func ratio(value, baseline time.Duration) string {
	return fmt.Sprintf("%.2f", float64(value)/float64(baseline))
}

func millis(d time.Duration) string {
	return fmt.Sprintf("%.3f ms", float64(d)/float64(time.Millisecond))
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// cpuPerCall returns each function's median CPU time, the collector's included, over interleaved rounds.
func cpuPerCall(functions ...func()) []time.Duration {
	const rounds, perRound = 9, 120 * time.Millisecond
	samples := make([][]time.Duration, len(functions))
	for range rounds {
		for i, call := range functions {
			runtime.GC()
			calls, before := 0, cpuTime()
			for start := time.Now(); time.Since(start) < perRound; calls++ {
				call()
			}
			samples[i] = append(samples[i], (cpuTime()-before)/time.Duration(calls))
		}
	}
	medians := make([]time.Duration, len(functions))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians
}
