package vbo

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
	"example.com/rpa-mcp.git/blueprism/internal/workbook"
)

func excelActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"Create Instance":      createInstance,
		"Open Instance":        openInstance,
		"Attach":               openInstance,
		"Attach to Workbook":   openInstance,
		"Close Instance":       closeInstance,
		"Exit":                 closeInstance,
		"Close All Instances":  closeAllInstances,
		"Set Current Instance": checkHandle,
		"Set Events Enabled":   checkHandle,
		"Show":                 checkHandle,
		"Hide":                 checkHandle,
		"Set Window Location":  checkHandle,
		"Set Window Size":      checkHandle,
		"Set Window State":     checkHandle,

		"Create Workbook":          createWorkbook,
		"Open Workbook":            openWorkbook,
		"Activate Workbook":        onBook(activateWorkbook),
		"Is Read Only":             onBook(isReadOnly),
		"Save Workbook":            onBook(saveWorkbook),
		"Save Current Workbook":    onBook(saveWorkbook),
		"Save Workbook As":         onBook(saveWorkbookAs),
		"Save Current Workbook As": onBook(saveWorkbookAs),
		"Close Workbook":           onBook(closeWorkbook(true)),
		"Close Current Workbook":   onBook(closeWorkbook(false)),

		"Create Worksheet":       onSheet(true, activateSheet),
		"Activate Worksheet":     func(c *call) (Values, error) { return onSheet(c.flag("Create If Missing?"), activateSheet)(c) },
		"Delete Worksheet":       onSheet(false, func(_ *call, sheet *workbook.Sheet) (Values, error) { return nil, sheet.Delete() }),
		"Get Worksheet Names":    onBook(sheetNames),
		"Get Worksheet Name":     onBook(sheetName),
		"Get Worksheet Position": onBook(sheetPosition),
		"Worksheet Exists":       onBook(sheetExists),

		"Get Worksheet As Collection":        onSheet(false, readSheet),
		"Get Worksheet As Collection (Fast)": onSheet(false, readSheet),
		"Get Worksheet as Collection Offset": onSheet(true, readRange),
		"Get Worksheet Range As Collection":  onSheet(false, readRange),
		"Get Number Of Rows":                 onSheet(true, countRows),
		"Write Collection":                   onSheet(false, writeCollection),
		"Write Collection (Fast)":            onSheet(false, writeCollection),
		"Remove Blank Rows":                  onSheet(false, func(_ *call, sheet *workbook.Sheet) (Values, error) { return nil, sheet.RemoveBlankRows() }),

		"Go To Cell":                  onCell(activeCell),
		"Get Active Cell":             onCell(activeCell),
		"Get Cell Value":              onCell(cellValue(workbook.AsValue)),
		"Get Active Cell Value":       onCell(cellValue(workbook.AsValue)),
		"Get Formatted Cell Value":    onCell(cellValue(workbook.AsShown)),
		"Set Cell Value":              onCell(setCell),
		"Format Cell":                 onSheet(false, formatCells),
		"Format Current Cell":         onSheet(false, formatCells),
		"Go To Next Cell":             onCell(nextCell),
		"Find Next Empty Cell":        onCell(findEmptyCell),
		"Go To Next Empty Cell Down":  onCell(goToEmptyCell('D')),
		"Go To Next Empty Cell Up":    onCell(goToEmptyCell('U')),
		"Go To Next Empty Cell Left":  onCell(goToEmptyCell('L')),
		"Go To Next Empty Cell Right": onCell(goToEmptyCell('R')),
	}
}

// maxOpenBooks bounds what a loop that never closes its workbooks can hold.
const maxOpenBooks = 200

// excel is the running instances of Excel.
type excel struct {
	// instances are keyed by handle. The handle 0 means current, the one used last.
	instances map[int]*excelInstance
	current   *excelInstance
	open      int
}

type excelInstance struct {
	// books has the active one last.
	books   []*openBook
	created int
}

type openBook struct {
	*workbook.Book
	instance *excelInstance
	// path is blank until the workbook is first saved.
	name, path, password string
}

func (x *excel) create() (handle int) {
	if x.instances == nil {
		x.instances = map[int]*excelInstance{}
	}
	handle = 1
	for x.instances[handle] != nil {
		handle++
	}
	x.current = &excelInstance{}
	x.instances[handle] = x.current
	return handle
}

func (x *excel) handleOf(instance *excelInstance) int {
	for handle, other := range x.instances {
		if other == instance {
			return handle
		}
	}
	return 0
}

func (x *excel) add(instance *excelInstance, book *openBook) error {
	if x.open == maxOpenBooks {
		return fmt.Errorf("%d workbooks are open, and there is no memory for another", maxOpenBooks)
	}
	x.open++
	book.instance = instance
	instance.books = append(instance.books, book)
	return nil
}

func (x *excel) closeBook(book *openBook) {
	book.Close()
	x.open--
	book.instance.books = slices.DeleteFunc(book.instance.books, func(other *openBook) bool { return other == book })
}

func (x *excel) close(instance *excelInstance) {
	for len(instance.books) > 0 {
		x.closeBook(instance.books[0])
	}
	delete(x.instances, x.handleOf(instance))
	x.current = nil
}

func (x *excel) closeAll() {
	for _, instance := range x.instances {
		x.close(instance)
	}
}

func (c *call) instance() (*excelInstance, error) {
	x, handle := &c.excel, c.whole("handle")
	switch {
	case handle == 0 && x.current == nil:
		x.create()
	case handle == 0:
	case x.instances[handle] == nil:
		return nil, throw("Bad Handle", "Handle: %d does not correspond to an Excel Instance", handle)
	default:
		x.current = x.instances[handle]
	}
	return x.current, nil
}

func checkHandle(c *call) (Values, error) {
	_, err := c.instance()
	return nil, err
}

func createInstance(c *call) (Values, error) {
	return Values{"handle": expr.IntOf(c.excel.create())}, nil
}

// openInstance finds the Excel that has a workbook, or any, and else starts one.
func openInstance(c *call) (Values, error) {
	name := c.textOr("Workbook Name", c.text("File name"))
	for handle, instance := range c.excel.instances {
		if instance.book(name) != nil || name == "" && instance == c.excel.current {
			c.excel.current = instance
			return Values{"handle": expr.IntOf(handle)}, nil
		}
	}
	return createInstance(c)
}

func closeInstance(c *call) (Values, error) {
	instance, err := c.instance()
	if err != nil {
		return nil, err
	}
	for _, book := range instance.books {
		if c.flag("Save Changes") && book.path != "" {
			if _, err := saveWorkbook(c, book); err != nil {
				return nil, err
			}
		}
	}
	c.excel.close(instance)
	return nil, nil
}

func closeAllInstances(c *call) (Values, error) {
	c.excel.closeAll()
	return nil, nil
}

// book finds a workbook by name, with or without its extension, or returns nil.
func (i *excelInstance) book(name string) *openBook {
	for _, book := range i.books {
		if strings.EqualFold(book.name, name) || strings.EqualFold(strings.TrimSuffix(book.name, path.Ext(book.name)), name) {
			return book
		}
	}
	return nil
}

// onBook finds the workbook that a call names. A blank name means the active one, or a new one.
func onBook(run func(*call, *openBook) (Values, error)) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		instance, err := c.instance()
		if err != nil {
			return nil, err
		}
		name := c.textOr("Workbook Name", c.text("Workbook"))
		if name == "" && len(instance.books) == 0 {
			if _, err := createWorkbook(c); err != nil {
				return nil, err
			}
		}
		book := instance.book(name)
		if name == "" {
			book = instance.books[len(instance.books)-1]
		}
		if book == nil {
			return nil, throw("Workbook Not Found", "Workbook named: %s not found in instance: %d", name, c.whole("handle"))
		}
		return run(c, book)
	}
}

func createWorkbook(c *call) (Values, error) {
	instance, err := c.instance()
	if err != nil {
		return nil, err
	}
	instance.created++
	book := &openBook{Book: workbook.New(c.Locale), name: fmt.Sprint("Book", instance.created)}
	return textOutput("Workbook Name", book.name), c.excel.add(instance, book)
}

func openWorkbook(c *call) (Values, error) {
	instance, err := c.instance()
	if err != nil {
		return nil, err
	}
	file, err := c.Files.Needed(c.text("File name"))
	if err != nil {
		return nil, throw("File Not Found", "File: %s does not exist or is not a file", c.text("File name"))
	}
	outputs := textOutput("Workbook Name", file.Name())
	if book := instance.book(file.Name()); book != nil {
		if book.path != file.Path() {
			return nil, errors.New("two workbooks with the same name cannot be open at the same time")
		}
		book.activate()
		return outputs, nil
	}
	content, err := c.Files.ReadFile(file.Path())
	if err != nil {
		return nil, err
	}
	opened, err := workbook.Open(file.Name(), content, c.text("Password"), c.Locale)
	if err != nil {
		return nil, err
	}
	return outputs, c.excel.add(instance, &openBook{Book: opened, name: file.Name(), path: file.Path(), password: c.text("Password")})
}

func (b *openBook) activate() {
	others := slices.DeleteFunc(b.instance.books, func(other *openBook) bool { return other == b })
	b.instance.books = append(others, b)
}

func activateWorkbook(_ *call, book *openBook) (Values, error) {
	book.activate()
	return nil, nil
}

// isReadOnly is never true: nobody else has a file of the scratch folder open.
func isReadOnly(*call, *openBook) (Values, error) { return flagOutput("Read Only?", false), nil }

// saveWorkbook puts a workbook that has no file in the robot's documents, as Excel does.
func saveWorkbook(c *call, book *openBook) (Values, error) {
	if book.path == "" {
		return c.saveAs(book, `C:\Users\Robot\Documents\`+book.name)
	}
	return c.saveAs(book, book.path)
}

func saveWorkbookAs(c *call, book *openBook) (Values, error) {
	book.password = c.text("Password")
	return c.saveAs(book, c.textOr("Filename", c.text("File name")))
}

// saveAs takes the format from the extension, and adds .xlsx where there is none.
func (c *call) saveAs(book *openBook, target string) (Values, error) {
	_, name := scratch.Split(target)
	if name == "" {
		return nil, errors.New("the workbook needs a file name")
	}
	if path.Ext(name) == "" {
		name += ".xlsx"
		target += ".xlsx"
	}
	content, err := book.Bytes(name, book.password)
	if err == nil {
		err = c.Files.WriteFile(target, content)
	}
	if err != nil {
		return nil, err
	}
	file, err := c.Files.File(target)
	if err != nil {
		return nil, err
	}
	book.name, book.path = name, file.Path()
	return textOutput("New Workbook Name", name), nil
}

func closeWorkbook(saveByDefault bool) func(*call, *openBook) (Values, error) {
	return func(c *call, book *openBook) (Values, error) {
		if c.flagOr("Save Data", saveByDefault) {
			if _, err := saveWorkbook(c, book); err != nil {
				return nil, err
			}
		}
		c.excel.closeBook(book)
		return nil, nil
	}
}
