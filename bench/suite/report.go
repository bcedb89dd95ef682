package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

// A feature is repeated until it has had this many runs or, after its first, this long.
const mostRuns, patience = 20, 2 * time.Second

// result is the cost of one feature on one input. Times are seconds.
type result struct {
	Part    string  `json:"part"`
	Input   string  `json:"input"`
	Feature string  `json:"feature"`
	Runs    int     `json:"runs"`
	First   float64 `json:"first"`
	Median  float64 `json:"median"` // of the runs after the first, if there are any
	P95     float64 `json:"p95"`
	CPU     float64 `json:"cpu"`              // of each of those runs, in all processes but the browser
	Growth  float64 `json:"growth,omitempty"` // the median over that on a tenth of the input
	PeakMB  float64 `json:"peak_mb,omitempty"`
	Recall  float64 `json:"recall,omitempty"` // at 10
	tenth   bool
}

type report struct {
	results   []*result
	next      result
	serverCPU func() float64 // nil without a server
}

func (r *report) begin(part, input string, tenth bool) {
	r.next = result{Part: part, Input: input, tenth: tenth}
}

// last is the result that was added last.
func (r *report) last() *result { return r.results[len(r.results)-1] }

// repeat times a feature for a while.
func (r *report) repeat(feature string, do func(run int) error) error {
	return r.measure(feature, 2, mostRuns, do)
}

func (r *report) once(feature string, do func() error) error {
	return r.measure(feature, 1, 1, func(int) error { return do() })
}

func (r *report) measure(feature string, least, most int, do func(run int) error) error {
	var times []float64
	cpu, since := r.cpu(), time.Now()
	for run := 0; run < least || run < most && time.Since(since) < patience; run++ {
		start := time.Now()
		if err := do(run); err != nil {
			return fmt.Errorf("%s on %s: %w", feature, r.next.Input, err)
		}
		if times = append(times, time.Since(start).Seconds()); run == 0 && most > 1 {
			cpu, since = r.cpu(), time.Now()
		}
	}
	m, warm := r.next, slices.Sorted(slices.Values(times[min(1, len(times)-1):]))
	m.Feature, m.Runs, m.First = feature, len(times), times[0]
	m.Median, m.P95, m.CPU = warm[len(warm)/2], warm[len(warm)*95/100], (r.cpu()-cpu)/float64(len(warm))
	for _, small := range r.results {
		if small.Part == m.Part && small.Feature == feature {
			m.Growth = m.Median / small.Median
		}
	}
	r.results = append(r.results, &m)
	log.Printf("%s, %s: %.3f s, %.3f CPU s", m.Input, feature, m.Median, m.CPU)
	return nil
}

func (r *report) cpu() (seconds float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		used := usage(who)
		seconds += time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
	}
	if r.serverCPU != nil {
		seconds += r.serverCPU()
	}
	return seconds
}

func usage(who int) *syscall.Rusage {
	var used syscall.Rusage
	_ = syscall.Getrusage(who, &used) // it fails only for a wrong argument
	return &used
}

func peakMB(used *syscall.Rusage) float64 {
	if runtime.GOOS == "darwin" { // which counts bytes
		return float64(used.Maxrss) / 1e6
	}
	return float64(used.Maxrss) * 1024 / 1e6
}

// write prints the results on whole inputs, and saves all of them.
func (r *report) write(out io.Writer, path string) error {
	optional := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Input\tFeature\tRuns\tFirst ms\tMedian ms\t95% ms\tCPU ms\tGrowth\tPeak MB\tRecall")
	for _, m := range r.results {
		if !m.tenth {
			fmt.Fprintf(table, "%s\t%s\t%d\t%.0f\t%.1f\t%.1f\t%.1f\t%s\t%s\t%s\n", m.Input, m.Feature, m.Runs, 1e3*m.First, 1e3*m.Median,
				1e3*m.P95, 1e3*m.CPU, optional("%.1fx", m.Growth), optional("%.0f", m.PeakMB), optional("%.3f", m.Recall))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(r.results, "", " ")
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}
