package controlroom

import (
	"context"
	"slices"
)

// AllFiles lists each file that the account may see, in both workspaces, without folders.
func (c *Client) AllFiles(ctx context.Context) ([]File, error) {
	files, err := c.files(ctx, nil, 0)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, File.IsFolder)
	if !slices.ContainsFunc(files, func(f File) bool { return f.Type == "" || f.Workspace == "" }) {
		return files, nil
	}
	// That list has neither types nor workspaces, and the public workspace's has both.
	list := fileList()
	list.path = "/v2/repository/workspaces/public/files/list"
	public, err := readAll[File](ctx, c, list)
	if err != nil {
		return files, ctx.Err() // the files serve without them
	}
	types := map[ID]string{}
	for _, f := range public {
		types[f.ID] = f.Type
	}
	for i := range files {
		f := &files[i]
		f.Workspace = "PRIVATE"
		if mediaType, isPublic := types[f.ID]; isPublic {
			f.Workspace = "PUBLIC"
			f.Type = mediaType
		}
	}
	return files, nil
}
