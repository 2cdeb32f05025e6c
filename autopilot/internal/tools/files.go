package tools

import (
	"context"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/fileserver"
	"example.com/rpa-mcp.git/shared/tool"
)

// Files declares the tools of the local file server.
func Files(server *fileserver.Server) []tool.Tool {
	files := fileTools{server}
	return []tool.Tool{
		tool.Add("serve_local_file", "Give a file a loopback URL for a page to fetch. Prefer attach_file.", files.serve),
		tool.Read("list_served_files", "List published files.", files.list),
		tool.Act("unserve_local_file", "Revoke a published file.", files.unserve),
	}
}

type fileTools struct{ server *fileserver.Server }

type serveFileArgs struct {
	Path       string   `json:"path" path:"true"`
	TTLSeconds *float64 `json:"ttl_seconds,omitempty" min:"0" max:"31536000"`
	Filename   string   `json:"download_filename,omitempty" max:"255"`
}

func (f fileTools) serve(_ context.Context, in serveFileArgs) (fileserver.File, error) {
	ttl := fileserver.DefaultTTL
	if in.TTLSeconds != nil {
		ttl = time.Duration(*in.TTLSeconds * float64(time.Second))
	}
	return f.server.Publish(in.Path, in.Filename, ttl)
}

type listFilesArgs struct {
	Offset int `json:"offset,omitempty" min:"0"`
}

func (f fileTools) list(_ context.Context, in listFilesArgs) (tool.Reply, error) {
	files := f.server.List()
	if len(files) == 0 {
		return tool.Encode("No files currently served")
	}
	return arrayFrom(files, in.Offset)
}

type unserveFileArgs struct {
	Token string `json:"token"`
}

func (f fileTools) unserve(_ context.Context, in unserveFileArgs) (string, error) {
	if !f.server.Revoke(in.Token) {
		return "no such token", nil
	}
	return "removed", nil
}
