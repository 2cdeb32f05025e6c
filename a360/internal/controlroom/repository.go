package controlroom

import (
	"context"
	"errors"
	"net/http"
)

const viewContent = `the "View my bots" permission, and "View content" on the bot's folder`

const publicFiles = "/v2/repository/workspaces/public/files/list"

func fileList() endpoint { return endpoint{"/v2/repository/file/list", viewContent, 200} }

// File is an entry of the repository.
type File struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
	// Path is such as Automation Anywhere\Bots\Finance\Invoices.
	Path string `json:"path"`
	// Type is a media type. Some lists leave it out.
	Type string `json:"type"`
	// Workspace is PUBLIC or PRIVATE; one path can exist in both.
	Workspace string `json:"workspaceType"`
	Modified  Time   `json:"lastModified"`
	// Directory marks a folder in the lists that give no Type.
	Directory bool `json:"directory"`
	// Latest is the number of the present version, and Production of the labelled one. 0 is none.
	Latest     Count `json:"latestVersion"`
	Production Count `json:"productionVersion"`
}

func (f File) key() ID { return f.ID }

// IsFolder reports whether the entry is known to be a folder.
func (f File) IsFolder() bool { return f.Directory || f.Type == "application/vnd.aa.directory" }

// FilesNamed lists the entries with a name, in any folder.
func (c *Client) FilesNamed(ctx context.Context, name string) ([]File, error) {
	return c.files(ctx, leaf("eq", "name", name), 0)
}

// PublicFilesNamed is [Client.FilesNamed] without the account's private copies.
func (c *Client) PublicFilesNamed(ctx context.Context, name string) (files []File, err error) {
	l := listing{endpoint: fileList(), filter: leaf("eq", "name", name), sort: sortBy(true, "id")}
	l.path = publicFiles
	_, err = walk(ctx, c, l, collect(&files))
	return files, err
}

// FilesWithID lists the entry with an id. The vendor does not document this
// filter, so expect an error or other entries.
func (c *Client) FilesWithID(ctx context.Context, id string) ([]File, error) {
	return c.files(ctx, leaf("eq", "id", id), fileList().pageLength)
}

func (c *Client) files(ctx context.Context, f *filter, limit int) (files []File, err error) {
	l := listing{fileList(), Page{Limit: limit}, f, sortBy(true, "id")}
	if _, err = walk(ctx, c, l, collect(&files)); statusOf(err) == http.StatusNotFound {
		l.path = publicFiles
		_, err = walk(ctx, c, l, collect(&files))
	}
	return files, err
}

// Dependencies lists a bot and all that it uses, without their times.
func (c *Client) Dependencies(ctx context.Context, fileID string) ([]File, error) {
	var reply struct {
		Files []File `json:"dependencies"`
	}
	err := c.read(ctx, fileRequest(fileID, "dependencies"), &reply)
	return reply.Files, err
}

// Content returns a bot's JSON as it is now. [Client.ExportVersion] gets an earlier version.
func (c *Client) Content(ctx context.Context, fileID string) ([]byte, error) {
	content, err := c.readBytes(ctx, fileRequest(fileID, "content"))
	if errors.Is(err, ErrNotFound) {
		return nil, notFound(err, "the bot", "it may have been deleted; take a file_id from list_executions")
	}
	return content, err
}

func fileRequest(id, part string) request {
	return request{path: "/v2/repository/files/" + segment(id) + "/" + part, permission: viewContent}
}
