package apisim

import (
	"fmt"
	"time"
)

func (n *night) addQueue(name string) *Queue {
	queue := &Queue{ID: id(name, 0), Name: name, Status: "Running"}
	n.Queues = append(n.Queues, queue)
	return queue
}

// addCase adds a case that was loaded age ago, with one attempt for each state.
// session, which may be nil, made the attempts.
func (n *night) addCase(queue *Queue, age time.Duration, session *Session, states ...string) {
	n.cases++
	key := fmt.Sprintf("CASE-%05d", n.cases)
	for attempt, state := range states {
		item := Item{
			ID: id("case", n.cases), Ident: len(queue.Items) + 1, KeyValue: key, State: state, AttemptNumber: attempt + 1,
			LoadedDate: ItemMoment(n.ago(age)), LastUpdated: ItemMoment(n.ago(age - time.Duration(attempt)*time.Second)),
			Data: Collection{Rows: []map[string]Value{{
				"Reference": {ValueType: "Text", Value: key},
				"Amount":    {ValueType: "Number", Value: 42.5},
				"Login":     {ValueType: "Password", Value: SamplePassword},
			}}},
		}
		if session != nil {
			item.SessionID = session.SessionID
			item.Resource = session.ResourceName
		}
		switch state {
		case "Completed":
			item.CompletedDate = item.LastUpdated
		case "Exceptioned":
			item.ExceptionedDate = item.LastUpdated
			item.ExceptionReason = "The portal has no record " + key
		case "Locked":
			item.LockedDate = item.LastUpdated
		case "Deferred":
			item.DeferredDate = ItemMoment(n.Now.AddDate(0, 0, 7))
		}
		queue.Items = append(queue.Items, item)
	}
}

// addWork adds finished cases from a starting age on, of which failing in every ten fail.
func (n *night) addWork(queue *Queue, age time.Duration, session *Session, cases, failing int) {
	for i := range cases {
		state := "Completed"
		if i%10 < failing {
			state = "Exceptioned"
		}
		n.addCase(queue, age-time.Duration(i)*time.Second, session, state)
	}
}

func (n *night) addHealthyQueues(busy *Session) {
	// Three in ten claims are always refused.
	claims := n.addQueue("Claims")
	n.addWork(claims, 50*time.Hour, nil, 300, 3)
	n.addWork(claims, 7*time.Hour, n.add(n.completed[Claims], 7*time.Hour, time.Hour), 200, 3)

	invoices := n.addQueue("Invoices")
	n.addWork(invoices, 50*time.Hour, nil, 100, 0)
	for range 60 {
		n.addCase(invoices, 4*time.Hour, busy, "Exceptioned", "Exceptioned", "Completed")
		n.addCase(invoices, 5*time.Hour, nil, "Deferred")
		n.addCase(invoices, 5*time.Minute, nil, "Pending")
	}
	n.addCase(invoices, 20*time.Minute, busy, "Locked")
}

func (n *night) addTroubledQueues() {
	refunds := n.addQueue("Refunds")
	n.addWork(refunds, 50*time.Hour, nil, 200, 1)
	n.addWork(refunds, 6*time.Hour, n.add(n.completed[Invoices], 6*time.Hour, time.Hour), 80, 6)

	letters := n.addQueue("Letters")
	n.addWork(letters, 8*time.Hour, nil, 20, 0)
	for range 150 {
		n.addCase(letters, n.anyAge()+30*time.Minute, nil, "Pending")
	}

	payroll := n.addQueue("Payroll")
	n.addCase(payroll, 40*time.Hour, n.Sessions[0], "Locked")

	suppliers := n.addQueue("Suppliers")
	n.addWork(suppliers, 9*time.Hour, nil, 200, 0)
	fruitless := n.add(n.completed[Suppliers], 3*time.Hour, time.Hour)
	for range 8 {
		n.addCase(suppliers, 3*time.Hour, fruitless, "Exceptioned", "Exceptioned")
	}
}
