package catalog

import (
	"slices"
	"strings"
)

// Builtin returns our own table for Blue Prism 7.5. It is partial.
func Builtin() *Catalog {
	return &Catalog{
		Source:       "built in, for Blue Prism 7.5",
		Applications: applications(),
		ElementTypes: elementTypes(),
		Attributes:   attributes(),
		Objects:      internalObjects(),
	}
}

// parameters reads "Name, Other:number". The default type is text, and a leading
// "!" marks a required input.
func parameters(list string) []Parameter {
	if list == "" {
		return nil
	}
	var all []Parameter
	for item := range strings.SplitSeq(list, ", ") {
		name, dataType, typed := strings.Cut(item, ":")
		if !typed {
			dataType = "text"
		}
		name, required := strings.CutPrefix(name, "!")
		all = append(all, Parameter{Name: name, Type: dataType, Required: required})
	}
	return all
}

const tracking = "trackingid"

func navigate(id, arguments string, evidence Evidence) Operation {
	return Operation{ID: id, Kind: Navigate, Arguments: parameters(arguments), Evidence: evidence}
}

func read(id, returns string, evidence Evidence) Operation {
	return Operation{ID: id, Kind: Read, Arguments: parameters(tracking), Returns: returns, Evidence: evidence}
}

func condition(id, returns string, evidence Evidence) Operation {
	return Operation{ID: id, Kind: Wait, Arguments: parameters(tracking), Returns: returns, Evidence: evidence}
}

func (o Operation) taking(arguments string) Operation {
	o.Arguments = parameters(arguments)
	return o
}

func (o Operation) givingTrackingID() Operation {
	o.Outputs = parameters(tracking)
	return o
}

func (o Operation) withUnknownArguments() Operation {
	o.Arguments, o.ArgumentsUnknown = nil, true
	return o
}

func (o Operation) ranNatively() Operation {
	o.RanNatively = true
	return o
}

func applications() []Application {
	common := []Operation{
		navigate("AttachApplication", "WindowTitlesCollection:collection, WindowTitle, ProcessName, ProcessID:number, Username, ChildIndex:number", Seen).
			givingTrackingID().ranNatively(),
		navigate("WebCloseApplication", tracking, Seen).ranNatively(),
		navigate("WebDetachApplication", tracking, Seen),
		navigate("WebNavigateApplication", "newurl, trackingid", Seen),
		navigate("SendKeys", "newtext, interval:number", Seen),
		read("WebGetHTMLSnapshot", "text", Seen),
		read("WebGetDocumentURL", "text", Reported),
		read("WebGetDocumentURLDomain", "text", Vendor).withUnknownArguments(),
		condition("WebGetDocumentURL", "text", Seen),
	}
	root := func(own ...Operation) ElementType {
		return ElementType{ID: Root, DataType: "unknown", Evidence: Seen, Operations: slices.Concat(own, common)}
	}
	return []Application{{
		ID:         BrowserLaunch,
		Parameters: []string{"Path", "CommandLineParams", "prelaunchbrowser", "ProcessMode", "ExternalProcessTimeout"},
		Root: root(
			navigate("Launch", "Path, CommandLineParams, prelaunchbrowser:flag, ProcessMode", Seen).givingTrackingID().ranNatively(),
			read("WebIsConnected", "flag", Seen),
		),
	}, {
		ID:         BrowserAttach,
		Parameters: []string{"WindowTitle", "Path", "CommandLineParams", "ProcessMode", "ExternalProcessTimeout"},
		Root: root(
			navigate("Launch", "WindowTitle, Path, CommandLineParams, ProcessMode", Seen),
			read("IsConnected", "flag", Vendor).taking("").ranNatively(),
		),
	}}
}

func everyElementOffers() []Operation {
	return []Operation{
		navigate("WebClick", tracking, Seen).ranNatively(),
		navigate("WebFocus", tracking, Seen),
		navigate("WebScrollTo", tracking, Seen),
		navigate("WebHoverMouseOnElement", tracking, Seen),
		navigate("WebSendKeys", "newtext, interval:number, trackingid", Seen),
		navigate("WebInjectJavascript", "fragmenttext, trackingid", Seen),
		navigate("WebInvokeJavascript", "methodname, arguments, trackingid", Seen),
		navigate("WebDoubleClick", tracking, Vendor),
		navigate("WebHover", tracking, Vendor),
		navigate("WebNavigate", "newtext, trackingid", Vendor),
		navigate("WebSetAttribute", "", Vendor).withUnknownArguments(),
		navigate("WebUpdateCookie", "", Vendor).withUnknownArguments(),
		navigate("Verify", "", Vendor).withUnknownArguments(),
		read("WebGetText", "text", Seen).ranNatively(),
		read("WebGetValue", "text", Seen).ranNatively(),
		read("WebGetPath", "text", Seen),
		read("WebGetId", "text", Seen),
		read("WebGetAttribute", "text", Reported).taking("propname, trackingid"),
		read("WebGetBounds", "collection", Reported),
		read("WebGetHtml", "text", Vendor),
		condition("WebCheckExists", "flag", Seen).ranNatively(),
		condition("WebCheckParentDocumentLoaded", "flag", Reported),
		condition("WebCheckValue", "text", Reported).ranNatively(),
		condition("WebCheckIdentifier", "text", Vendor).withUnknownArguments(),
		condition("WebCheckText", "text", Guess).withUnknownArguments(),
		// Exports from 6.3 to 6.8 wait with this one.
		condition("CheckExists", "flag", Vendor).taking(""),
	}
}

func elementTypes() []ElementType {
	write := Operation{ID: "WebWrite", Kind: Write, Arguments: parameters(tracking), Evidence: Seen, RanNatively: true}
	writable := func(id, dataType string, own ...Operation) ElementType {
		return ElementType{id, dataType, Seen, slices.Concat(own, everyElementOffers(), []Operation{write})}
	}
	return []ElementType{
		writable("WebElement", "text"),
		writable("WebTextEdit", "text"),
		writable("WebButton", "text"),
		writable("WebLink", "text"),
		writable("WebText", "text"),
		writable("WebList", "text",
			navigate("WebSelectListItem", "itemindex:number, itemtext, itemvalue, trackingid", Seen),
			read("WebGetItems", "collection", Seen),
			read("WebCountListItems", "number", Vendor),
			read("WebGetSelectedItemCount", "number", Vendor),
			read("WebGetSelectedItemText", "text", Vendor),
			read("WebGetSelectedItems", "collection", Vendor)),
		{"WebListItem", "text", Reported, everyElementOffers()},
		writable("WebTable", "text", read("WebGetTableItems", "collection", Seen)),
		writable("WebTableItem", "text"),
		writable("WebMenu", "text"),
		writable("WebRadio", "text", navigate("WebCheckRadio", tracking, Seen)),
		writable("WebCheckBox", "flag"),
	}
}

// attributes keeps the order of Blue Prism 7.5.1's own catalogue.
func attributes() []Attribute {
	const list = "wX:number, wY:number, wWidth:number, wHeight:number, wName, wId, wXPath, wCssSelector, " +
		"wElementType, wValue, wPageAddress, wClass, " +
		"wClientX:number, wClientY:number, wClientWidth:number, wClientHeight:number, " +
		"wOffsetX:number, wOffsetY:number, wOffsetWidth:number, wOffsetHeight:number, " +
		"wScrollX:number, wScrollY:number, wScrollWidth:number, wScrollHeight:number, " +
		"wChildCount:number, wIsEditable:flag, wStyle, wTabIndex:number, wInputType, wAccessKey, " +
		"wInnerText, wSource, wTargetAddress, wAlt, wPattern, wRel, wLinkTarget, wPlaceholder"
	var all []Attribute
	for _, p := range parameters(list) {
		all = append(all, Attribute{p.Name, p.Type, Seen})
	}
	return all
}
