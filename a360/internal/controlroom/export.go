package controlroom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

const (
	exportBots = `the "Export bots" and "View packages" permissions, and "Check in" or "Check out" on the bot's folder`
	// exportPatience bounds the wait for one bot's export.
	exportPatience = 2 * time.Minute
)

// ExportVersion returns a zip with one version of a public bot. It leaves an
// activity row and an audit event, and can send an e-mail, so it is never repeated.
func (c *Client) ExportVersion(ctx context.Context, fileID string, version int) ([]byte, error) {
	type file struct {
		ID      int64 `json:"id"`
		Version int   `json:"version"`
	}
	type export struct {
		Name  string `json:"name"`
		Files []file `json:"files"`
	}
	id, err := strconv.ParseInt(fileID, 10, 64)
	if err != nil {
		return nil, errors.New("the bot's id is not a number")
	}
	var started struct {
		ID ID `json:"requestId"`
	}
	body := export{Name: fmt.Sprintf("a360-mcp-%d-v%d", id, version), Files: []file{{ID: id, Version: version}}}
	if err := c.write(ctx, request{post: true, path: "/v2/blm/export/version", body: body, permission: exportBots}, &started); err != nil {
		return nil, err
	}
	download, err := c.awaitExport(ctx, started.ID)
	if err != nil {
		return nil, err
	}
	return c.readBytes(ctx, request{path: "/v2/blm/download/" + segment(download), permission: exportBots})
}

// awaitExport returns the id of a finished export's file.
func (c *Client) awaitExport(ctx context.Context, id ID) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, exportPatience)
	defer cancel()
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 5*time.Second) {
		var state struct {
			Status   string `json:"status"`
			Download ID     `json:"downloadFileId"`
			Error    ID     `json:"errorMessage"`
		}
		if err := c.read(ctx, request{path: "/v2/blm/status/" + segment(string(id)), permission: exportBots}, &state); err != nil {
			return "", err
		}
		switch state.Status {
		case "COMPLETED":
			return string(state.Download), nil
		case "FAILED":
			return "", fmt.Errorf("the export failed (%s)", cmp.Or(refusal{Message: state.Error}.text(), "no reason given"))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", errors.New("the export did not finish in time")
		}
	}
}
