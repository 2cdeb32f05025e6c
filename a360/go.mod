module example.com/rpa-mcp.git/a360

go 1.26.0

replace example.com/rpa-mcp.git/shared => ../shared

require (
	example.com/rpa-mcp.git/shared v0.0.0-00010101000000-000000000000
	github.com/go-json-experiment/json v1.27.2
	github.com/go-rod/rod v0.116.2
	github.com/google/go-cmp v0.7.0
	golang.org/x/text v0.45.0
)

require (
	github.com/ysmood/fetchup v0.2.3 // indirect
	github.com/ysmood/goob v0.4.0 // indirect
	github.com/ysmood/got v0.40.0 // indirect
	github.com/ysmood/gson v0.7.3 // indirect
	github.com/ysmood/leakless v0.9.0 // indirect
)
