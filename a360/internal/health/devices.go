package health

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/phrase"
)

// fleet is the devices that the account can see.
type fleet struct {
	devices []controlroom.Device
	// byName is in lower case, and byUser holds each user's default device.
	byName  map[string]*controlroom.Device
	byUser  map[controlroom.ID]*controlroom.Device
	runners map[controlroom.ID]bool
}

func (c *check) readFleet(ctx context.Context) {
	devices, err := c.estate.Room.Devices(ctx)
	f := fleet{devices: devices, byName: map[string]*controlroom.Device{}, byUser: map[controlroom.ID]*controlroom.Device{}, runners: map[controlroom.ID]bool{}}
	byID := map[controlroom.ID]*controlroom.Device{}
	for i := range devices {
		d := &devices[i]
		byID[d.ID] = d
		// A machine that was registered again leaves its old row behind.
		if known := f.named(d.Name); known == nil || isOut(known) {
			f.byName[strings.ToLower(d.Name)] = d
		}
		for _, user := range d.Users {
			f.byUser[user.ID] = d
		}
	}
	if slices.ContainsFunc(devices, func(d controlroom.Device) bool { return isOut(&d) }) {
		runners, _ := c.estate.Room.Runners(ctx) // the devices' own lists of users say most of it
		for _, runner := range runners {
			f.runners[runner.ID] = true
			if d := byID[runner.DeviceID]; d != nil {
				f.byUser[runner.ID] = d
			}
		}
	}
	c.fleet, c.Devices = f, len(devices)

	unlisted := slices.DeleteFunc(c.devicesUsed(true), func(name string) bool { return f.named(name) != nil })
	switch {
	case err != nil:
		c.cannotSee("devices: %v", err)
	case len(devices) == 0:
		c.cannotSee(`devices: none is listed; ask for "View and manage ALL device(s)"`)
	case len(unlisted) > 0:
		c.cannotSee(`devices that ran bots and are not listed (%s): they were removed, or this account needs "View and manage ALL device(s)"`, strings.Join(firstFew(unlisted, 4), ", "))
	}
}

// devicesUsed names the devices of the runs that were read, or of the window's only.
func (c *check) devicesUsed(windowOnly bool) []string {
	used := map[string]bool{}
	for _, h := range c.bots {
		for _, r := range h.runs {
			if r.device != "" && (r.inWindow || !windowOnly) && !strings.EqualFold(r.device, "Picked at run time") {
				used[r.device] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

func (f fleet) named(name string) *controlroom.Device { return f.byName[strings.ToLower(name)] }

// isOut reports a device that cannot be counted on to start a run.
func isOut(d *controlroom.Device) bool { return d != nil && (d.Down() || d.Outdated()) }

// lastFew is how many of a bot's latest runs show where it runs.
const lastFew = 5

// deadPool returns the devices of the pool that the last few runs had, if every one is out.
func (f fleet) deadPool(runs []run) (members []*controlroom.Device) {
	var pools []string
	for _, r := range runs[max(0, len(runs)-lastFew):] {
		if d := f.named(r.device); d != nil {
			pools = append(pools, d.Pool)
		}
	}
	pools = slices.Compact(pools)
	if len(pools) != 1 || pools[0] == "" {
		return nil
	}
	for i, d := range f.devices {
		if d.Pool != pools[0] {
			continue
		}
		if !isOut(&d) {
			return nil
		}
		members = append(members, &f.devices[i])
	}
	return members
}

// devicesOf returns where a schedule runs: on its users' default devices, or
// else on the pool that is out or the one device that its last few runs had.
func (c *check) devicesOf(s controlroom.Schedule) (devices []*controlroom.Device) {
	for _, user := range s.RunAs {
		if d := c.fleet.byUser[user]; d != nil && !slices.Contains(devices, d) {
			devices = append(devices, d)
		}
	}
	if devices != nil {
		return devices
	}
	runs := c.runsOf(s)
	if pool := c.fleet.deadPool(runs); pool != nil {
		return pool
	}
	var only *controlroom.Device
	for _, r := range runs[max(0, len(runs)-lastFew):] {
		d := c.fleet.named(r.device)
		if d != nil && only != nil && d != only {
			return nil
		}
		only = cmp.Or(d, only)
	}
	if only == nil {
		return nil
	}
	return []*controlroom.Device{only}
}

func (c *check) findDevices() {
	costs := map[*controlroom.Device][]controlroom.Schedule{}
	for _, s := range c.schedules {
		if s.Active() {
			for _, d := range c.devicesOf(s) {
				costs[d] = append(costs[d], s)
			}
		}
	}
	used := map[*controlroom.Device]bool{}
	for _, name := range c.devicesUsed(false) {
		used[c.fleet.named(name)] = true
	}
	var idle []*controlroom.Device
	personal := 0
	for i := range c.fleet.devices {
		d := &c.fleet.devices[i]
		switch {
		case !isOut(d):
		case len(costs[d]) > 0 || used[d] && d.Lifespan != "TEMPORARY" || len(c.failuresOf(d).bots) > 0:
			c.addDevice(d, costs[d])
		case d.Lifespan == "TEMPORARY" || c.fleet.isPersonal(d) || c.fleet.named(d.Name) != d:
			personal++
		default:
			idle = append(idle, d)
		}
	}
	c.addIdle(idle)
	if personal > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Set apart: %s down or outdated, but personal or temporary, and used by no schedule.", phrase.Plural(personal, "device")))
	}
}

// isPersonal reports a device outside any pool whose users are known not to run unattended bots.
func (f fleet) isPersonal(d *controlroom.Device) bool {
	isRunner := func(user controlroom.DeviceUser) bool { return f.runners[user.ID] }
	return len(f.runners) > 0 && len(d.Users) > 0 && d.Pool == "" && !slices.ContainsFunc(d.Users, isRunner)
}

const deviceEvents = "list_audit_events action=device"

func (c *check) addDevice(d *controlroom.Device, costs []controlroom.Schedule) {
	slices.SortStableFunc(costs, func(a, b controlroom.Schedule) int { return a.Next.Compare(b.Next.Time) })
	failures := c.failuresOf(d)
	p := Problem{Kind: Device, Device: d.Name, Evidence: d.Status, Next: deviceEvents, rank: costlyDevice, weight: len(costs) + failures.runs}
	if failures.runs > 0 {
		p.Evidence += fmt.Sprintf("; %s failed on it", phrase.Plural(failures.runs, "run"))
		p.Next = diagnoseCall(failures.latest)
	}
	var names []string
	bots := failures.bots
	for _, s := range costs {
		names = append(names, phrase.Compact(cmp.Or(s.Name, s.FileName), maxName))
		bots = append(bots, s.FileName)
	}
	switch {
	case len(costs) > 0:
		p.Evidence += fmt.Sprintf("; will cost %s: %s", phrase.Plural(len(costs), "schedule"), strings.Join(firstFew(names, 6), ", "))
		if at := slices.IndexFunc(costs, func(s controlroom.Schedule) bool { return s.Next.After(c.now) }); at >= 0 {
			p.Evidence += "; next due " + when(costs[at].Next.Time)
		}
	case failures.runs == 0:
		p.Evidence += "; it has run bots, and no schedule is known to need it"
		p.rank = idleDevice
	}
	c.add(p, bots...)
}

// addIdle reports the devices that nothing is known to need, as one problem if they are many.
func (c *check) addIdle(idle []*controlroom.Device) {
	const (
		mostApart = 5
		unneeded  = "; no schedule is known to need "
	)
	p := Problem{Kind: Device, Next: deviceEvents, rank: idleDevice}
	if len(idle) <= mostApart {
		for _, d := range idle {
			p.Device, p.Evidence = d.Name, d.Status+unneeded+"it"
			c.add(p)
		}
		return
	}
	var others []string
	for _, d := range idle[1:] {
		others = append(others, phrase.Compact(d.Name, maxName))
	}
	p.Device = idle[0].Name
	p.Evidence = fmt.Sprintf("%s; also down or outdated: %s%sthem", idle[0].Status, strings.Join(firstFew(others, 10), ", "), unneeded)
	c.add(p)
}
