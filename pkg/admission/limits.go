package admission

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxBody holds the API server's largest request (3 MiB) twice, with managedFields.
	maxBody = 8 << 20
	// maxBuffered bounds the bodies held at once.
	maxBuffered = 32 << 20
	// maxDecoded bounds the estimated size of the objects decoded at once.
	maxDecoded = 96 << 20
	// readChunk is the step in which a body is charged, so a slow client holds only what it has sent.
	readChunk = 32 << 10
	// maxPooled keeps a rare large buffer from staying in the pool.
	maxPooled = 2 << 20

	readTimeout  = 3 * time.Second
	queueTimeout = time.Second
	writeTimeout = 10 * time.Second
)

var (
	errBusy     = &refusal{http.StatusTooManyRequests, "too many large reviews at once"}
	errTooLarge = &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the review is larger than %d MiB", maxBody>>20)}
)

// limits bound memory rather than the number of requests: a thousand small
// reviews cost less than four of the largest.
type limits struct {
	buffered, decoded *semaphore.Weighted
	buffers           sync.Pool
}

func newLimits() *limits {
	return &limits{
		buffered: semaphore.NewWeighted(maxBuffered),
		decoded:  semaphore.NewWeighted(maxDecoded),
		buffers:  sync.Pool{New: func() any { return new(bytes.Buffer) }},
	}
}

// readBody returns bytes that are valid until release is called.
func (l *limits) readBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), err error) {
	// Only a test's recorder lacks deadlines.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout))
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if r.ContentLength > maxBody {
		return nil, nil, errTooLarge
	}

	buffer, _ := l.buffers.Get().(*bytes.Buffer)
	var held int64
	release = func() {
		l.buffered.Release(held)
		if buffer.Reset(); buffer.Cap() <= maxPooled {
			l.buffers.Put(buffer)
		}
	}
	for err == nil {
		if !l.buffered.TryAcquire(readChunk) {
			err = errBusy
			break
		}
		held += readChunk
		if _, err = io.CopyN(buffer, r.Body, readChunk); buffer.Len() > maxBody {
			err = errTooLarge
		}
	}
	if errors.Is(err, io.EOF) {
		return buffer.Bytes(), release, nil
	}
	release()
	return nil, nil, asRefusal(err)
}

func asRefusal(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &refusal{http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive within %s", readTimeout)}
	}
	return &refusal{http.StatusBadRequest, "the body was cut short"}
}

// admit waits briefly for room to decode a body. One that could never fit is not affordable.
func (l *limits) admit(ctx context.Context, body []byte) (affordable bool, release func(), err error) {
	// A Go map takes some 350 bytes however small it is, and each entry or item some more.
	cost := int64(2*len(body) + 350*bytes.Count(body, []byte("{")) + 48*(bytes.Count(body, []byte(","))+bytes.Count(body, []byte("["))))
	if cost > maxDecoded {
		return false, func() {}, nil
	}
	if !l.decoded.TryAcquire(cost) {
		// The server cancels its requests' contexts when it begins to drain.
		wait, cancel := context.WithTimeout(context.WithoutCancel(ctx), queueTimeout)
		defer cancel()
		if l.decoded.Acquire(wait, cost) != nil {
			return false, nil, errBusy
		}
	}
	return true, func() { l.decoded.Release(cost) }, nil
}
