module example.com/rpa-mcp.git/a360

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared

require golang.org/x/text v0.45.0
