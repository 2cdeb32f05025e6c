package tour

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/runner"
)

// Queue seeds a queue with four items and works it: one is refused, and the
// answer to another is lost.
func (t *Tour) Queue(ctx context.Context) error {
	s := t.begin(ctx, "Seed a queue with four items, and work it")
	s.createQueue()
	s.seed(nil)
	s.consume(4, nil)
	s.countQueue(runner.QueueCounts{Completed: 2, Exception: 2})
	return s.err
}

// EmptyQueue works a queue that was never seeded.
func (t *Tour) EmptyQueue(ctx context.Context) error {
	s := t.begin(ctx, "Work an empty queue")
	s.prefix += "Empty "
	s.createQueue()
	s.consume(0, expecting("NoAvailableItem", counts{}))
	s.countQueue(runner.QueueCounts{})
	return s.err
}

// ItemLimit stops after one of two items.
func (t *Tour) ItemLimit(ctx context.Context) error {
	s := t.begin(ctx, "Stop at the item limit")
	s.prefix += "Item Limit "
	s.createQueue()
	s.seed(requests("demo-limit-1", "demo-limit-2"))
	s.consume(1, expecting("Stopped", counts{Completed: 1}), `"maxItems": 100`, `"maxItems": 1`)
	s.countQueue(runner.QueueCounts{Completed: 1, Pending: 1})
	return s.err
}

// SystemLimit ends Terminated after two lost answers in a row, and leaves the third item alone.
func (t *Tour) SystemLimit(ctx context.Context) error {
	s := t.begin(ctx, "Terminate at the limit of system exceptions")
	s.prefix += "System Limit "
	s.createQueue()
	s.seed(requests("demo-lost-a", "demo-lost-b", "demo-after"))
	id := s.prepare("bp_prepare_queue_consumer", "queue/consumer.json", `"consecutiveSystemExceptionLimit": 3`, `"consecutiveSystemExceptionLimit": 2`)
	var ended result
	s.submitsOnce(2, func() { ended = s.run(id, runner.Verdict(runner.Failed)) })
	s.countQueue(runner.QueueCounts{Exception: 2, Pending: 1})
	// A failed run blocks writes. The steps above are the evidence that a person would gather.
	s.step("reconcile", func() (string, error) {
		if !strings.Contains(ended.Summary, "2 system exceptions in a row") {
			return "", errors.New("the run did not end at the limit: " + ended.Summary)
		}
		const evidence = "qualify ended this run at the limit on purpose. Its site has one submission for each failed item, and no item is locked."
		return "the run no longer blocks writes", s.Reconcile(ctx, ended.RunID, evidence)
	})
	s.unpublish(id)
	return s.err
}

type counts struct {
	Completed          int `json:"completed"`
	BusinessExceptions int `json:"businessExceptions"`
	SystemExceptions   int `json:"systemExceptions"`
}

func expecting(outcome string, expected counts) change {
	return change{"expectedOutcome": outcome, "expectedCounts": expected}
}

// requests replaces the example's items. The demo site acts on the words in a key.
func requests(keys ...string) change {
	type request struct {
		CaseKey, Summary string
		Amount           int
		Urgent           bool
	}
	items := make([]request, len(keys))
	for i, key := range keys {
		items[i] = request{CaseKey: key, Summary: "New keyboard", Amount: 45}
	}
	return change{"items": items}
}

func (s *scenario) queueName() string { return s.prefix + "Requests" }

func (s *scenario) createQueue() {
	s.step("bp_create_queue", func() (string, error) {
		return fmt.Sprintf("%q", s.queueName()), s.call("bp_create_queue", arguments{Name: s.queueName()}, nil)
	})
}

func (s *scenario) seed(keys change) {
	id := s.prepareChanged("bp_prepare_queue_seed", "queue/seed.json", keys)
	s.run(id, runner.Success)
	s.unpublish(id)
}

// consume runs the example's consumer, which must submit so many items, once each.
func (s *scenario) consume(submissions int, keys change, edits ...string) {
	id := s.prepareChanged("bp_prepare_queue_consumer", "queue/consumer.json", keys, edits...)
	s.submitsOnce(submissions, func() { s.run(id, runner.Success) })
	s.unpublish(id)
}
