package main

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// orderSite is a form whose ids and order of fields change on every load. The
// ids come from one small pool, so yesterday's id is today's other field.
type orderSite struct {
	*httptest.Server
	mu     sync.Mutex
	random *rand.Rand
	orders []url.Values
}

var orderFields = []string{
	`<label for=ID>Customer</label> <input id=ID name=customer>`,
	`<label for=ID>Email</label> <input id=ID name=email>`,
	`<label for=ID>Street</label> <input id=ID name=street>`,
	`<label for=ID>Notes</label> <textarea id=ID name=notes></textarea>`,
	`<label for=ID>Size</label> <select id=ID name=size><option>Small<option>Large</select>`,
	`<label for=ID>Gift</label> <input id=ID name=gift type=checkbox>`,
	`<button id=ID>Place order</button>`,
	`<button id=ID type=reset>Clear</button>`,
}

func newOrderSite(t testing.TB) *orderSite {
	site := &orderSite{random: rand.New(rand.NewPCG(7, 11))}
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		defer site.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			site.orders = append(site.orders, r.PostForm)
			fmt.Fprintf(w, "<h1>Thank you, %s</h1>Order number %d.", html.EscapeString(r.PostForm.Get("customer")), len(site.orders))
			return
		}
		if r.URL.Path != "/" {
			return
		}
		ids := site.random.Perm(len(orderFields))
		fmt.Fprint(w, "<h1>Order</h1><form method=post>")
		for _, i := range site.random.Perm(len(orderFields)) {
			fmt.Fprintf(w, "<p>%s</p>", strings.ReplaceAll(orderFields[i], "ID", fmt.Sprint("f", ids[i])))
		}
	}))
	t.Cleanup(site.Close)
	return site
}

// wantOrder checks how many orders have arrived, and every field of the last.
func (s *orderSite) wantOrder(t testing.TB, count int, customer string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	want := url.Values{
		"customer": {customer}, "email": {"ada@shop.example"}, "street": {"1 Quay Lane"},
		"notes": {"Ring twice"}, "size": {"Large"}, "gift": {"on"},
	}
	if len(s.orders) != count || s.orders[count-1].Encode() != want.Encode() {
		t.Fatalf("orders are %v; want %d, the last being %v", s.orders[max(0, len(s.orders)-2):], count, want)
	}
}
