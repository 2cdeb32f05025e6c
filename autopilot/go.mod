module example.com/rpa-mcp.git/autopilot

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared
