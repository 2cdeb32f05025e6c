package testsite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
)

// PaymentForm is the path of Django's form for a payment, which can be entered twice.
const PaymentForm = "/admin/office/payment/add/"

// LogInToDjango opens a page of the admin site, by way of its login form.
func LogInToDjango(c *mcptest.Client, address string) {
	const profile = "127.0.0.1"
	c.Text("navigate", mcptest.Args{"url": address})
	c.Text("fill", mcptest.Args{"profile": profile, "target": "#id_username", "text": testapp.Username})
	c.Text("fill", mcptest.Args{"profile": profile, "target": "#id_password", "text": testapp.Password})
	c.Text("click", mcptest.Args{"profile": profile, "target": "[type=submit]"})
}

// RecordPayment enters the payment REC-0 and saves that as the playbook "pay",
// with or without steps that look a payment up.
func RecordPayment(c *mcptest.Client, site string, withLookup bool) {
	const profile = "127.0.0.1"
	vars := mcptest.Args{"number": "REC-0", "payee": "Recorded Ltd", "due": "2026-11-30", "amount": "12.75"}
	LogInToDjango(c, site+"/admin/")
	c.Text("navigate", mcptest.Args{"url": site + PaymentForm})
	for _, field := range []string{"number", "payee", "due", "amount"} {
		c.Text("fill", mcptest.Args{"profile": profile, "target": "#id_" + field, "text": vars[field]})
	}
	c.Text("click", mcptest.Args{"profile": profile, "target": "[name=_save]"})
	save := mcptest.Args{"name": "pay", "start_url": site + PaymentForm, "vars": vars}
	if withLookup {
		save["already_done"] = []mcptest.Args{
			{"action": "navigate", "url": site + "/admin/office/payment/?q={{number|url}}", "wait_after": 0},
			{"action": "assert_js", "script": `[...document.querySelectorAll(".field-number")].some((cell) => cell.textContent === "{{number}}")`},
		}
	}
	c.Text("save_playbook", save)
}

// Payment is a row of a sheet.
type Payment struct{ Number, Payee, Due, Amount string }

// String is the row as sqlite3 prints it.
func (p Payment) String() string {
	return strings.Join([]string{p.Number, p.Payee, p.Due, p.Amount}, "|")
}

// Payments makes count rows that Django accepts, with numbers that start with prefix.
func Payments(prefix string, count int) []Payment {
	rows := make([]Payment, count)
	for i := range rows {
		rows[i] = Payment{
			Number: fmt.Sprint(prefix, i+1),
			Payee:  fmt.Sprintf("Müller & Söhne %d", i%17),
			Due:    fmt.Sprintf("2027-%02d-%02d", i%12+1, i%28+1),
			Amount: fmt.Sprintf("%d.25", i+1),
		}
	}
	return rows
}

// WritePayments writes rows to a new CSV file, and returns its path.
func WritePayments(t testing.TB, rows []Payment) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("Number;Payee;Due;Amount\n")
	for _, row := range rows {
		text.WriteString(strings.ReplaceAll(row.String(), "|", ";") + "\n")
	}
	path := filepath.Join(t.TempDir(), "payments.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// StoredPayments lists the database's payments whose numbers start with prefix, in the order of those numbers.
func StoredPayments(t testing.TB, app *testapp.App, prefix string) []string {
	t.Helper()
	return app.SQL(t, fmt.Sprintf(`SELECT number, payee, due, printf('%%.2f', amount) FROM office_payment
		WHERE number LIKE '%s%%' ORDER BY length(number), number`, prefix))
}
