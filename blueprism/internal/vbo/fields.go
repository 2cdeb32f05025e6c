package vbo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rowfilter"
)

// checkNames refuses what a DataTable refuses as the names of its columns.
func checkNames(names []string) error {
	first := firstOfEach()
	for _, name := range names {
		if name == "" {
			return errors.New("a column needs a name")
		}
		if !first(name) {
			return fmt.Errorf("a column named '%s' already belongs to this DataTable", name)
		}
	}
	return nil
}

// renamed gives each field the name that rename returns.
func renamed(table *expr.Table, rename func(column int, name string) string) (*expr.Table, error) {
	table.Fields = slices.Clone(table.Fields)
	for i, field := range table.Fields {
		table.Fields[i].Name = rename(i, field.Name)
	}
	return table, checkNames(table.Names())
}

// withField adds a field of empty values, unless the table has one of that name.
func withField(table *expr.Table, name string, t expr.Type) (extended *expr.Table, column int) {
	if column := table.Column(name); column >= 0 {
		return table, column
	}
	field := expr.Field{Name: cmp.Or(name, "Column1"), Type: t}
	return project(table, append(slices.Clone(table.Fields), field)), len(table.Fields)
}

func withoutField(table *expr.Table, column int) *expr.Table {
	return project(table, slices.Delete(slices.Clone(table.Fields), column, column+1))
}

func appendField(t expr.Type) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		table, column := withField(c.table("Collection"), c.text("Field Name"), t)
		value, err := c.assign(c.value("Value"), table.Fields[column])
		for i := range table.Len() {
			if err != nil {
				return nil, err
			}
			table.Set(i, column, value)
		}
		return tableOutput("Appended Collection", table), nil
	}
}

func appendCalculatedField(c *call) (Values, error) {
	table := c.table("Collection")
	if table.Column(c.text("Field Name")) >= 0 {
		return tableOutput("Appended Collection", table), nil
	}
	t := netType(expr.TypeNamed(c.text("Data Type")))
	values, err := rowfilter.Compute(table, c.text("Expression"), t, c.Locale)
	table, column := withField(table, c.text("Field Name"), t)
	for i, value := range values {
		table.Set(i, column, value)
	}
	return tableOutput("Appended Collection", table), err
}

// addFields takes its fields in the form that Get Collection Fields gives.
func addFields(c *call) (Values, error) {
	table, fields := c.table("Input Collection"), c.table("Fields")
	name, dataType := fields.Column("Field Name"), fields.Column("Data Type")
	if fields.Len() > 0 && (name < 0 || dataType < 0) {
		return nil, fmt.Errorf("fields that are not described by Field Name and Data Type: %w", errors.ErrUnsupported)
	}
	for _, row := range fields.All() {
		table, _ = withField(table, row[name].Encode(), cmp.Or(expr.TypeNamed(row[dataType].Encode()), expr.Text))
	}
	return tableOutput("Output Collection", table), nil
}

func collectionFields(c *call) (Values, error) {
	fields := expr.TextTable("Field Name", "Data Type")
	for _, field := range c.table("Input Collection").Fields {
		fields.Append(expr.TextOf(field.Name), expr.TextOf(string(netType(field.Type))))
	}
	return tableOutput("Collection Fields", fields), nil
}

func containsField(output string) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		return flagOutput(output, slices.Contains(c.table("Input Collection").Names(), strings.TrimSpace(c.text("Field")))), nil
	}
}

// deleteField passes over a name that is not there, also one in another letter case.
func deleteField(c *call) (Values, error) {
	table := c.table("Collection In")
	if column := slices.Index(table.Names(), c.text("Field Name")); column >= 0 {
		table = withoutField(table, column)
	}
	return tableOutput("Collection Out", table), nil
}

func deleteColumn(c *call) (Values, error) {
	table := c.table("Input Collection")
	column, err := columnOf(table, c.text("Column Name"))
	if err == nil {
		table = withoutField(table, column)
	}
	outputs, err := reported(nil, err, "Error Message")
	outputs["Output Collection"] = expr.TableOf(table)
	return outputs, err
}

func renameField(c *call) (Values, error) {
	table, err := renamed(c.table("Collection In"), func(_ int, name string) string {
		if name == c.text("Field Name") {
			return c.text("New Name")
		}
		return name
	})
	return tableOutput("Collection Out", table), err
}

// renameFields takes the new names from the one row of a collection that has the old ones.
func renameFields(c *call) (Values, error) {
	table, headers := c.table("Main Collection"), c.table("New Headers")
	lacks := slices.ContainsFunc(table.Names(), func(name string) bool { return headers.Column(name) < 0 })
	switch {
	case lacks || len(table.Fields) != len(headers.Fields):
		return reported(nil, errors.New("the fields of New Headers do not match those of Main Collection"), "Error Message")
	case headers.Len() == 0:
		return nil, errors.New("there is no row at position 0")
	}
	table, err := renamed(table, func(_ int, name string) string {
		return strings.TrimSpace(c.toString(headers.Row(0)[headers.Column(name)]))
	})
	return Values{"Amended Collection": expr.TableOf(table), "Success": expr.FlagOf(true)}, err
}

func removeDots(c *call) (Values, error) {
	table, err := renamed(c.table("Input Collection"), func(_ int, name string) string { return strings.ReplaceAll(name, ".", "") })
	return tableOutput("Output Collection", table), err
}

func namesFromExpected(c *call) (Values, error) {
	expected := c.table("Expected Fields/Columns")
	table, err := renamed(c.table("Input Collection"), func(column int, name string) string {
		if row := expected.Row(column); len(row) > 0 {
			return c.toString(row[0])
		}
		return name
	})
	return tableOutput("Output Collection", table), err
}

func namesFromFirstRow(c *call) (Values, error) {
	table := c.table("Input Collection")
	header := table.Row(0)
	if header == nil && len(table.Fields) > 0 {
		return nil, errors.New("there is no row at position 0")
	}
	table.Delete(0)
	table, err := renamed(table, func(column int, _ string) string { return c.toString(header[column]) })
	return tableOutput("Output Collection", table), err
}
