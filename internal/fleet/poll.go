package fleet

import (
	"context"
	"sync"
	"time"
)

// poll closes when every voter has been heard, or when the rest have been silent for a while. The silence counts from
// the last member that has come to wait, so that a slow login to all clusters does not end it.
type poll struct {
	patience time.Duration
	closed   chan struct{}
	close    func()

	mu      sync.Mutex
	unheard int
	silence *time.Timer
}

func newPoll(voters int, patience time.Duration) *poll {
	p := &poll{patience: patience, closed: make(chan struct{}), unheard: voters}
	p.close = sync.OnceFunc(func() { close(p.closed) })

	if voters == 0 {
		p.close()
	}

	return p
}

// heard counts a voter that has voted, or has failed.
func (p *poll) heard() {
	p.mu.Lock()
	defer p.mu.Unlock()

	p.unheard--
	if p.unheard == 0 {
		p.close()
	}
}

func (p *poll) restartSilence() {
	p.mu.Lock()
	defer p.mu.Unlock()

	if p.silence != nil {
		p.silence.Stop()
	}

	p.silence = time.AfterFunc(p.patience, p.close)
}

// await is for a member that is ready to work.
func (p *poll) await(ctx context.Context) {
	p.restartSilence()

	select {
	case <-p.closed:
	case <-ctx.Done():
	}
}
