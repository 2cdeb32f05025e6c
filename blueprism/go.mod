module example.com/rpa-mcp.git/blueprism

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared

require (
	example.com/rpa-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/shopspring/decimal v1.6.0
	golang.org/x/text v0.14.0
)
