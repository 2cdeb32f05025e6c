module example.com/rpa-mcp.git/shared

go 1.26.0
