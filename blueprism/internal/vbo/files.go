package vbo

import (
	"crypto/md5" //nolint:gosec // the checksum that the action gives
	"errors"
	"fmt"
	"path"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
)

func fileActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"Append to Text File":        reporting(appendText),
		"Combine Path":               combinePath,
		"Configure":                  configureFiles,
		"Copy Directory":             reporting(copyDirectory),
		"Copy File":                  reporting(transferFiles(false)),
		"Create Directory":           reporting(createDirectory),
		"Delete Directory":           reporting(deleteDirectory),
		"Delete File":                reporting(deleteFile),
		"Delete Files":               reporting(deleteFiles),
		"Directory Exists":           directoryExists,
		"File Exists":                fileExists,
		"File Search":                searchFiles,
		"Get Checksum":               checksum,
		"Get CSV Text As Collection": csvFile,
		"Get File Size":              fileSize,
		"Get Files":                  reporting(listFiles),
		"Get Folders":                reporting(listFolders),
		"Move File":                  reporting(transferFiles(true)),
		"Read All Text from File":    reporting(readAllText),
		"Read Binary Data":           reporting(readBinary),
		"Read Lines From File":       reporting(readLines),
		"Split Path":                 splitPath,
		"Sub Directory Exists":       reporting(subdirectoryExists),
		"Write Binary Data":          reporting(writeBinary),
		"Write Text File":            reporting(writeText("File Name", "")),
		"Write Text Large Text File": reporting(writeText("Filename", newline)),
	}
}

// reporting gives an action the outputs Success and Message. After Configure it throws instead.
func reporting(run func(*call) (Values, error)) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		outputs, failure := run(c)
		outputs, err := reported(outputs, failure, "Message")
		if err == nil && failure != nil && c.raiseFileFailures {
			return nil, throw("Action Failed", "%v", failure)
		}
		return outputs, err
	}
}

func configureFiles(c *call) (Values, error) {
	c.raiseFileFailures = c.flag("Raise exception on any failure")
	return nil, nil
}

func combinePath(c *call) (Values, error) {
	return textOutput("Path", scratch.Join(c.text("Folder"), c.text("File Name"))), nil
}

func splitPath(c *call) (Values, error) {
	folder, name := scratch.Split(c.text("File Path"))
	return Values{"Folder": expr.TextOf(folder), "File Name": expr.TextOf(name)}, nil
}

func fileExists(c *call) (Values, error) {
	entry, _ := c.Files.File(c.text("File Name"))
	return flagOutput("Exists", entry != nil), nil
}

func (c *call) isDirectory(name string) bool {
	entry, _ := c.Files.Directory(name)
	return entry != nil
}

func directoryExists(c *call) (Values, error) {
	return flagOutput("Exists", c.isDirectory(c.text("Directory Name"))), nil
}

// fileSize is 0 for a file that is not there.
func fileSize(c *call) (Values, error) {
	size := 0
	if entry, err := c.Files.File(c.text("File Path")); err == nil {
		size = int(entry.Size)
	}
	return Values{"Size": expr.IntOf(size)}, nil
}

func checksum(c *call) (Values, error) {
	if strings.TrimSpace(c.text("File")) == "" {
		return nil, nil
	}
	content, err := c.Files.ReadFile(c.text("File"))
	return textOutput("Checksum", fmt.Sprintf("%x", md5.Sum(content))), err //nolint:gosec // as above
}

func readBinary(c *call) (Values, error) {
	content, err := c.Files.ReadFile(c.text("File Name"))
	return Values{"Binary_Data": expr.BinaryOf(content)}, err
}

func writeBinary(c *call) (Values, error) {
	content, err := c.value("Binary Data").Bytes()
	if err != nil {
		return nil, err
	}
	return nil, c.Files.WriteFile(c.text("File Name"), content)
}

func createDirectory(c *call) (Values, error) {
	if c.flag("Error If Already Exists") && c.isDirectory(c.text("Directory Path")) {
		return nil, errors.New("directory already exists")
	}
	return nil, c.Files.MakeDirectory(c.text("Directory Path"))
}

func deleteDirectory(c *call) (Values, error) {
	if !c.flagOr("Error If Not Exists", true) && !c.isDirectory(c.text("Directory Path")) {
		return nil, nil
	}
	folder, err := c.Files.Directory(c.text("Directory Path"))
	switch {
	case err != nil:
		return nil, err
	case !c.flagOr("Recursive", true) && len(folder.Children()) > 0:
		return nil, errors.New("the directory is not empty")
	}
	return nil, c.Files.Remove(folder)
}

func deleteFile(c *call) (Values, error) {
	file, err := c.Files.File(c.text("File Name"))
	if err != nil {
		return nil, err
	}
	return nil, c.Files.Remove(file)
}

// matching lists the files of a folder whose names fit a pattern.
func (c *call) matching(folderName, pattern string) (files []*scratch.Entry, err error) {
	folder, err := c.Files.Directory(folderName)
	if err != nil {
		return nil, err
	}
	if !strings.ContainsAny(pattern, "*?") {
		if file, err := c.Files.File(scratch.Join(folderName, pattern)); err == nil {
			files = append(files, file)
		}
		return files, nil
	}
	matches := scratch.Matcher(pattern)
	for _, entry := range folder.Children() {
		if !entry.IsDir && matches(entry.Name()) {
			files = append(files, entry)
		}
	}
	return files, nil
}

func deleteFiles(c *call) (Values, error) {
	switch {
	case strings.TrimSpace(c.text("Pattern")) == "":
		return nil, errors.New("both Folder and Pattern need a value")
	case c.flag("Case Sensitive Search"):
		return nil, fmt.Errorf("a case-sensitive search: %w", errors.ErrUnsupported)
	}
	files, err := c.matching(c.text("Folder"), c.text("Pattern"))
	for _, file := range files {
		err = errors.Join(err, c.Files.Remove(file))
	}
	return nil, err
}

// transferFiles takes wildcards, and a file or a folder as the destination. Only a copy replaces a file.
func transferFiles(move bool) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		files, err := c.matching(scratch.Split(c.text("File Path")))
		if err == nil && len(files) == 0 {
			err = errors.New("No files found") //nolint:staticcheck // processes test for these words
		}
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			destination := c.text("Destination Path")
			if c.isDirectory(destination) || strings.HasSuffix(destination, `\`) {
				destination = scratch.Join(destination, file.Name())
			}
			err = c.copyFile(file, destination, !move)
			if err == nil && move {
				err = c.Files.Remove(file)
			}
			if err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
}

func (c *call) copyFile(file *scratch.Entry, destination string, replace bool) error {
	if existing, _ := c.Files.File(destination); existing != nil && (!replace || existing == file) {
		return errors.New("cannot create a file when that file already exists")
	}
	content, err := c.Files.ReadFile(file.Path())
	if err != nil {
		return err
	}
	return c.Files.WriteFile(destination, content)
}

func copyDirectory(c *call) (Values, error) {
	source, err := c.Files.Directory(c.text("Source Directory"))
	if err != nil {
		return nil, err
	}
	for _, entry := range append([]*scratch.Entry{source}, source.Descendants()...) {
		destination := c.text("Destination Directory") + `\` + strings.TrimPrefix(entry.Path(), source.Path())
		if entry.IsDir {
			err = c.Files.MakeDirectory(destination)
		} else {
			err = c.copyFile(entry, destination, false)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func searchFiles(c *call) (Values, error) {
	if strings.TrimSpace(c.text("Path")) == "" || strings.TrimSpace(c.text("Search Pattern")) == "" {
		return nil, throw(invalidInput, "Both Path and Search Pattern need a value.")
	}
	var entries []*scratch.Entry
	if folder, err := c.Files.Directory(c.text("Path")); err == nil {
		entries = folder.Children()
		if c.flag("Incude Subfolders") {
			entries = folder.Descendants()
		}
	}
	matches := scratch.Matcher(c.text("Search Pattern"))
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir && matches(entry.Name()) {
			paths = append(paths, entry.Path())
		}
	}
	return tableOutput("Files", listOf("File", paths)), nil
}

// withTimes adds the three times that a listing has.
func withTimes(table *expr.Table) *expr.Table {
	for _, name := range []string{"Created", "Last Accessed", "Last Written"} {
		table.Fields = append(table.Fields, expr.Field{Name: name, Type: expr.DateTime})
	}
	return table
}

func listFiles(c *call) (Values, error) {
	table := withTimes(expr.TextTable("Path", "Folder", "Name", "Extension"))
	table.Fields = append(table.Fields, expr.Field{Name: "Read Only", Type: expr.Flag}, expr.Field{Name: "Bytes", Type: expr.Number})
	first := firstOfEach()
	// A blank input leaves the vendor's sample pattern in force.
	for pattern := range strings.SplitSeq(c.textOr("Patterns CSV", "*.jpg"), ",") {
		files, err := c.matching(c.text("Folder"), strings.TrimSpace(pattern))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if !first(file.Path()) {
				continue
			}
			folder, name := scratch.Split(file.Path())
			modified := expr.DateTimeOf(file.Modified)
			names := textCells([]string{file.Path(), folder, name, path.Ext(name)})
			table.Append(append(names, modified, modified, modified, expr.FlagOf(false), expr.IntOf(int(file.Size)))...)
		}
	}
	return tableOutput("Files", table), nil
}

func (c *call) subdirectories(input string) (*expr.Table, error) {
	folder, err := c.Files.Directory(c.text(input))
	table := withTimes(expr.TextTable("Path", "Name"))
	if err != nil {
		return table, err
	}
	for _, entry := range folder.Children() {
		if entry.IsDir {
			modified := expr.DateTimeOf(entry.Modified)
			table.Append(expr.TextOf(entry.Path()), expr.TextOf(entry.Name()), modified, modified, modified)
		}
	}
	return table, nil
}

func listFolders(c *call) (Values, error) {
	folders, err := c.subdirectories("Folder")
	return tableOutput("Folders", folders), err
}

func subdirectoryExists(c *call) (Values, error) {
	folders, err := c.subdirectories("Directory Path")
	return flagOutput("Exists", folders.Len() > 0), err
}
