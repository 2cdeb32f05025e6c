package rehearsal

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/testenv"
)

// orderDesk fakes the business objects of a process that was built in Studio on
// the vendor's template. An order's product code says how the application takes it.
type orderDesk struct {
	products []string
	entered  map[string]int
	closed   bool
}

func (d *orderDesk) call(_ context.Context, action string, in Values) (Values, error) {
	switch product := in.text("Product Code"); action {
	case "Acquire Lock":
		return Values{"Token": expr.TextOf("token")}, nil
	case "Get Worksheet As Collection (Fast)":
		sheet := &expr.Table{}
		for _, name := range []string{"Product Code", "Customer Acct Number", "Quantity", "Unit Price", "Priority Order"} {
			sheet.Fields = append(sheet.Fields, expr.Field{Name: name, Type: expr.Text})
		}
		for _, product := range d.products {
			sheet.Append(expr.TextOf(product), expr.TextOf("7"), expr.TextOf("2"), expr.TextOf("9.50"), expr.TextOf("True"))
		}
		return Values{"Data": expr.TableOf(sheet)}, nil
	case "Log In":
		if in.text("Password") != "opensesame" {
			return nil, fmt.Errorf("wrong password")
		}
	case "Input Order":
		d.entered[product]++
		switch {
		case product == "refused":
			return nil, &Exception{Type: "Business Exception", Detail: "out of stock"}
		case product == "offline":
			return nil, &Exception{Type: "System Unavailable Exception", Detail: "down"}
		case strings.HasPrefix(product, "crash"), product == "flaky" && d.entered[product] < 3:
			return nil, &Exception{Type: "System Exception", Detail: "frozen"}
		}
	case "Close":
		d.closed = true
	}
	return nil, nil
}

func TestVendorTemplate(t *testing.T) {
	document, err := model.Load(testenv.Corpus(t, "blueprism", "corpus", "v7.5-template-create-orders.bpprocess"))
	if err != nil {
		t.Fatal(err)
	}
	type outcome struct {
		Items   []string
		Entered map[string]int
		Failure string
		Closed  bool
	}
	const done, crashed = "Completed Completed [] ", "Exception  [System Exception] frozen"
	for name, test := range map[string]struct {
		products []string
		stop     bool
		hour     int
		want     outcome
	}{
		"completed": {products: []string{"a", "b"}, want: outcome{[]string{done, done}, map[string]int{"a": 1, "b": 1}, "", true}},
		"business exceptions are not retried": {products: []string{"", "refused", "a"}, want: outcome{
			[]string{"Exception  [Business Exception] Product Code Missing", "Exception  [Business Exception] out of stock", done},
			map[string]int{"refused": 1, "a": 1}, "", true}},
		"system exceptions are retried three times": {products: []string{"flaky", "crash", "a"}, want: outcome{
			[]string{done, crashed, done}, map[string]int{"flaky": 3, "crash": 4, "a": 1}, "", true}},
		"three repeats of a system exception terminate": {products: []string{"crash1", "crash2", "crash3", "crash4", "a"}, want: outcome{
			[]string{crashed, crashed, crashed, crashed, "Pending  [] "}, map[string]int{"crash1": 4, "crash2": 4, "crash3": 4, "crash4": 4},
			"TERMINATE: 3 consecutive incidents of System Exception: frozen", false}},
		"an unavailable system defers the item and terminates": {products: []string{"offline"}, want: outcome{
			[]string{"Pending  [] "}, map[string]int{"offline": 1}, "TERMINATE: 3 consecutive incidents of System Unavailable Exception: down", false}},
		"stop request": {products: []string{"a", "b"}, stop: true, want: outcome{[]string{done, "Pending  [] "}, map[string]int{"a": 1}, "", true}},
		"end of day":   {products: []string{"a", "b"}, hour: 23, want: outcome{[]string{done, "Pending  [] "}, map[string]int{"a": 1}, "", true}},
	} {
		t.Run(name, func(t *testing.T) {
			desk, queues := &orderDesk{products: test.products, entered: map[string]int{}}, new(Queues)
			queues.Create("Orders", "Product Code", 1)
			objects := map[string]Object{catalog.WorkQueues: queues.Call, catalog.Credentials: Credentials{"Centrix": {Username: "clerk", Password: "opensesame"}}.Call}
			for _, stage := range document.Definitions[0].Stages {
				if stage.Type == model.Action && objects[stage.Object] == nil {
					objects[stage.Object] = desk.call
				}
			}
			result, err := Run(t.Context(), Session{
				Definitions: document.Definitions, Process: document.Definitions[0].Name, Objects: objects,
				StopRequested: func() bool { return test.stop },
				Clock:         NewVirtualClock(time.Date(2026, 1, 5, test.hour, 30, 0, 0, time.UTC)),
			})
			if err != nil {
				t.Fatal(err)
			}
			got := outcome{Entered: desk.entered, Closed: desk.closed}
			if result.Failure != nil {
				got.Failure = result.Failure.Stage.Name + ": " + result.Failure.Detail
			}
			for _, item := range queues.Items("Orders") {
				got.Items = append(got.Items, fmt.Sprintf("%s %s %v %s", item.State, item.Status, item.Tags, item.Reason))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
