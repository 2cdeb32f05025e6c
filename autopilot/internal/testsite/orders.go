package testsite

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

	"example.com/rpa-mcp.git/shared/mcptest"
)

// Orders is a form whose ids and order of fields change on every load. The
// ids come from one small pool, so yesterday's id is today's other field.
type Orders struct {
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

// NewOrders serves the form until the test ends.
func NewOrders(t testing.TB) *Orders {
	site := &Orders{random: rand.New(rand.NewPCG(7, 11))}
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

// Record places the first order in ten steps, and saves them as the playbook
// "order" with the variable customer.
func (s *Orders) Record(t testing.TB, c *mcptest.Client) {
	t.Helper()
	do := func(tool string, args mcptest.Args) {
		args["profile"] = "127.0.0.1"
		c.Text(tool, args)
	}
	do("navigate", mcptest.Args{"url": s.URL})
	do("fill", mcptest.Args{"target": `role=textbox[name="Customer"]`, "text": "Ada Lovelace"})
	do("fill", mcptest.Args{"target": "text=Email", "text": "ada@shop.example"})
	do("fill", mcptest.Args{"target": "input[name=street]", "text": "1 Quay Lane"})
	do("fill", mcptest.Args{"target": "textarea", "text": "Ring twice"})
	do("select_option", mcptest.Args{"target": "select", "value": "Large"})
	do("click", mcptest.Args{"target": "text=Gift"})
	do("click", mcptest.Args{"target": "text=Place order"})
	do("wait_for", mcptest.Args{"text": "Thank you, Ada Lovelace"})
	do("get_text", mcptest.Args{})
	saved := c.Text("save_playbook", mcptest.Args{"name": "order", "start_url": s.URL, "vars": mcptest.Args{"customer": "Ada Lovelace"}})
	if !strings.Contains(saved, "10 steps") {
		t.Fatalf("want 10 steps: %s", saved)
	}
}

// WantOrder checks how many orders have arrived, and every field of the last.
func (s *Orders) WantOrder(t testing.TB, count int, customer string) {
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
