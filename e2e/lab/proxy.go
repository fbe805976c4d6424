package lab

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// A Proxy stands in for a Service: it spreads new connections over the replicas
// that were ready at the last probe, and never retries.
type Proxy struct {
	listener net.Listener
	stop     context.CancelFunc

	mu       sync.Mutex
	replicas []*Replica
	ready    []*Replica
	turn     int
	cut      bool
	open     map[net.Conn]bool
}

// NewProxy listens on loopback.
func NewProxy() (*Proxy, error) {
	listener, err := Listen()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{listener: listener, stop: stop, open: map[net.Conn]bool{}}
	go p.probe(ctx)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(ctx, conn)
		}
	}()
	return p, nil
}

// Address is where it listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Add takes in a replica that is ready.
func (p *Proxy) Add(replica *Replica) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replicas, p.ready = append(p.replicas, replica), append(p.ready, replica)
}

// Cut drops every connection, and while set refuses new ones.
func (p *Proxy) Cut(cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = cut
	for conn := range p.open {
		_ = conn.Close()
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close()
	p.Cut(true)
}

func (p *Proxy) probe(ctx context.Context) {
	for ctx.Err() == nil {
		time.Sleep(250 * time.Millisecond)
		p.mu.Lock()
		probed := slices.Clone(p.replicas)
		p.mu.Unlock()
		ready := slices.DeleteFunc(slices.Clone(probed), func(r *Replica) bool { return !r.Running() || r.Ready() != nil })
		p.mu.Lock()
		p.ready = slices.Concat(ready, p.replicas[len(probed):])
		p.mu.Unlock()
	}
}

func (p *Proxy) pick(conn net.Conn) *Replica {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cut || len(p.ready) == 0 {
		return nil
	}
	p.turn++
	p.open[conn] = true
	return p.ready[p.turn%len(p.ready)]
}

func (p *Proxy) forward(ctx context.Context, conn net.Conn) {
	defer func() {
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, conn)
	}()
	replica := p.pick(conn)
	if replica == nil {
		return
	}
	backend, err := (&net.Dialer{}).DialContext(ctx, "tcp", replica.Address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(backend, conn)
		_ = backend.Close()
	}()
	_, _ = io.Copy(conn, backend)
}
