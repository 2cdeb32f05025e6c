package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// queueSetup is a queue of a case. What it leaves out is as the release defines it.
type queueSetup struct {
	KeyField    string      `json:"keyField"`
	MaxAttempts int         `json:"maxAttempts"`
	Items       []itemSetup `json:"items"`
}

type itemSetup struct {
	Data       json.RawMessage `json:"data"`
	ID         string          `json:"id"`
	State      string          `json:"state"`
	Status     string          `json:"status"`
	Tags       []string        `json:"tags"`
	Priority   int             `json:"priority"`
	Attempt    int             `json:"attempt"`
	DeferUntil json.RawMessage `json:"deferUntil"`
}

// definedQueues finds the queues that the releases ship, by folded name.
func definedQueues(exports *model.Exports) map[string]model.Queue {
	defined := map[string]model.Queue{}
	for _, release := range releasesOf(exports) {
		for _, queue := range release.Queues {
			defined[model.Fold(queue.Name)] = queue
		}
	}
	return defined
}

// fillQueues makes afresh each queue that a case gives.
func (r valueReader) fillQueues(queues *rehearsal.Queues, defined map[string]model.Queue, given Members) error {
	for _, name := range given.names() {
		setup, err := readQueue(given[name])
		if err != nil {
			return fmt.Errorf("queues.%s: %w; want [row] or {keyField, maxAttempts, items: [{data, status, tags, priority}]}", name, err)
		}
		shipped := defined[model.Fold(name)]
		queues.Create(name, cmp.Or(setup.KeyField, shipped.KeyField), cmp.Or(setup.MaxAttempts, shipped.MaxAttempts, 1))
		for i, itemSetup := range setup.Items {
			item, err := r.item(itemSetup)
			if err == nil {
				err = queues.Add(name, item)
			}
			if err != nil {
				return fmt.Errorf("queues.%s, item %d: %w", name, i+1, err)
			}
		}
	}
	return nil
}

func readQueue(raw json.RawMessage) (setup queueSetup, err error) {
	if !isArray(raw) {
		err = decode(raw, &setup)
		return setup, err
	}
	rows, err := oneOrMany[json.RawMessage](raw)
	for _, row := range rows {
		// A member of the list is a whole item if it has that form, and else an item's data.
		var item itemSetup
		if decode(row, &item) != nil || !gjson.GetBytes(row, "data").IsObject() {
			item = itemSetup{Data: row}
		}
		setup.Items = append(setup.Items, item)
	}
	return setup, err
}

func (r valueReader) item(setup itemSetup) (rehearsal.Item, error) {
	data, err := r.read(setup.Data, expr.Collection)
	if err != nil || data.Table().Len() != 1 {
		return rehearsal.Item{}, errors.Join(errors.New("its data must be one object, with a member for each field"), err)
	}
	data.Table().SingleRow = false
	deferred, err := r.read(setup.DeferUntil, expr.DateTime)
	if err != nil {
		return rehearsal.Item{}, fmt.Errorf("deferUntil %w", err)
	}
	state, err := stateNamed(cmp.Or(setup.State, string(rehearsal.ItemPending)))
	return rehearsal.Item{
		ID:       setup.ID,
		State:    state,
		Status:   setup.Status,
		Tags:     setup.Tags,
		Priority: setup.Priority,
		Attempt:  setup.Attempt,
		Data:     data.Table(),
		Deferred: deferred.Moment(),
	}, err
}

func stateNamed(name string) (rehearsal.ItemState, error) {
	states := []rehearsal.ItemState{rehearsal.ItemPending, rehearsal.ItemLocked, rehearsal.ItemCompleted, rehearsal.ItemException}
	for _, state := range states {
		if strings.EqualFold(string(state), name) {
			return state, nil
		}
	}
	return "", fmt.Errorf("the state %q is not one of %s", name, states)
}

// Queue is a queue as a rehearsal left it.
type Queue struct {
	Name  string
	Items []rehearsal.Item
}

// Count counts the items that are in a state.
func (q Queue) Count(state rehearsal.ItemState) (count int) {
	for _, item := range q.Items {
		if item.State == state {
			count++
		}
	}
	return count
}
