package testapp

import (
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

//go:embed django/*.py django/office/*.py
var djangoProject embed.FS

// Django starts Django's admin site at /admin/, with 64 customers, the invoices
// INV-1 to INV-250 on ten pages, and no payments. Its tables are office_invoice,
// office_payment and so on. Only a payment can be entered twice.
func Django(t testing.TB) *App {
	t.Helper()
	python := pythonWithDjango(t)
	app, address := newApp(t, "db.sqlite3")
	project, err := fs.Sub(djangoProject, "django")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(app.Dir, project); err != nil {
		t.Fatal(err)
	}
	app.serve(t, exec.Command(python, "serve.py", address, Username, Password), "/admin/login/")
	return app
}

func pythonWithDjango(t testing.TB) string {
	t.Helper()
	// Debian installs Django for its own Python, which may not be first on PATH.
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import django").Run() == nil {
			return python
		}
	}
	testenv.Missing(t, "Django is not installed: install Debian's python3-django")
	return ""
}
