package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Build compiles trimtab into dir.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "trimtab")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", binary, "./cmd/webhook")
	build.Dir, build.Stderr = Path(), os.Stderr
	return binary, build.Run()
}

// A Replica is one `trimtab serve` process.
type Replica struct {
	Address, Health, Metrics string
	log                      string
	process                  *os.Process
	exited                   chan struct{}
}

// Listen returns a listener on a free loopback port.
func Listen() (net.Listener, error) {
	return (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

// StartReplica runs the binary on loopback, whatever args say, and waits until it is ready.
func StartReplica(binary, dir string, args ...string) (*Replica, error) {
	r := &Replica{exited: make(chan struct{})}
	var listeners []net.Listener
	for _, address := range []*string{&r.Address, &r.Health, &r.Metrics} {
		listener, err := Listen()
		if err != nil {
			return nil, err
		}
		*address, listeners = listener.Addr().String(), append(listeners, listener)
	}
	for _, listener := range listeners {
		_ = listener.Close()
	}
	log, err := os.CreateTemp(dir, "replica-*.log")
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	command := exec.CommandContext(context.Background(), binary, append(args, "--listen", r.Address, "--health-listen", r.Health, "--metrics-listen", r.Metrics)...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	if err := command.Start(); err != nil {
		return nil, err
	}
	r.log, r.process = log.Name(), command.Process
	go func() {
		_ = command.Wait()
		close(r.exited)
	}()
	err = Until(func() error {
		if !r.Running() {
			return nil
		}
		return r.Ready()
	})
	if err != nil || !r.Running() {
		r.Kill()
		return nil, errors.Join(err, fmt.Errorf("the replica did not become ready: %s", r.Log()))
	}
	return r, nil
}

func get(url string) (string, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// Ready asks /readyz.
func (r *Replica) Ready() error {
	_, err := get("http://" + r.Health + "/readyz")
	return err
}

// Running reports whether the process is still there.
func (r *Replica) Running() bool {
	select {
	case <-r.exited:
		return false
	default:
		return true
	}
}

// Exposition returns the text of /metrics, or "".
func (r *Replica) Exposition() string {
	text, _ := get("http://" + r.Metrics + "/metrics")
	return text
}

// Metric sums the samples whose name and labels start with prefix.
func (r *Replica) Metric(prefix string) float64 {
	var sum float64
	for line := range strings.Lines(r.Exposition()) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			sum += value
		}
	}
	return sum
}

// MemoryMiB returns VmRSS, or the peak VmHWM. It needs Linux.
func (r *Replica) MemoryMiB(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	var kib float64
	_, err = fmt.Sscan(rest, &kib)
	return kib / 1024, err
}

// Log returns what the process has printed.
func (r *Replica) Log() string {
	text, _ := os.ReadFile(r.log)
	return string(text)
}

// Terminate sends SIGTERM and waits for the process to drain.
func (r *Replica) Terminate() {
	_ = r.process.Signal(syscall.SIGTERM)
	<-r.exited
}

// Kill ends the process at once.
func (r *Replica) Kill() {
	_ = r.process.Kill()
	<-r.exited
}
