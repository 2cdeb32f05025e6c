module example.com/rpa-mcp.git/blueprism

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared

require github.com/shopspring/decimal v1.6.0
