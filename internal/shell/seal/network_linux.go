package seal

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// nameService is where a resolver on the machine itself listens.
const nameService = "port 53"

// isRoutineSocket reports whether a socket is one that the C library tries for every program, and does well without.
func isRoutineSocket(path string) bool {
	return withinAny([]string{"/run/nscd", "/var/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/var/lib/sss", "/dev/log"}, path)
}

// seeAddress judges a call that names a socket's address. A try at one that the machine does not listen on is no wall:
// tests poll their own servers.
func (o *observer) seeAddress(n *notice, c call) {
	data := o.read(n, n.arg(c.path), int(min(max(n.arg(c.detail), 1), unix.SizeofSockaddrAny)))
	address := socketAddress(data)
	isPath := address != "" && binary.NativeEndian.Uint16(data) == unix.AF_UNIX && data[2] != 0
	if isPath {
		address = absolute(n, 0, address)
	}
	switch {
	case address == "" || o.bound[address] || isRoutineSocket(address):
	case c.action == binds:
		o.bound[address] = true
	case address == nameService:
		o.add(Network, "")
	case isPath:
		if info, err := os.Stat(address); err == nil && info.Mode()&fs.ModeSocket != 0 {
			o.add(LocalService, o.name(address))
		}
	case o.machineListens(address):
		o.add(LocalService, address)
	}
}

// socketAddress reads a struct sockaddr as "port 80", a path or an "@abstract" name. It is "" for another machine's.
func socketAddress(data []byte) string {
	if len(data) < 3 {
		return ""
	}
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(data); {
	case family == unix.AF_UNIX && data[2] == 0:
		return strings.ReplaceAll(string(data[2:]), "\x00", "@")
	case family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(data[2:], []byte{0})
		return string(path)
	case family == unix.AF_INET && len(data) >= 8:
		host = netip.AddrFrom4([4]byte(data[4:]))
	case family == unix.AF_INET6 && len(data) >= 24:
		host = netip.AddrFrom16([16]byte(data[8:])).Unmap()
	}
	if !host.IsLoopback() && !host.IsUnspecified() {
		return ""
	}
	return "port " + strconv.Itoa(int(binary.BigEndian.Uint16(data[2:])))
}

func (o *observer) machineListens(address string) bool {
	if time.Since(o.listed) > time.Second {
		o.listening, o.listed = listeners(), time.Now()
	}
	return o.listening[address]
}

// listeners returns the addresses on which the machine's programs listen, as socketAddress writes them.
func listeners() map[string]bool {
	const listening, unconnected = "0A", "07"
	found := map[string]bool{}
	for table, state := range map[string]string{"tcp": listening, "tcp6": listening, "udp": unconnected, "udp6": unconnected, "unix": ""} {
		text, _ := os.ReadFile("/proc/net/" + table)
		for line := range strings.Lines(string(text)) {
			switch fields := strings.Fields(line); {
			case table == "unix" && len(fields) > 7:
				found[fields[7]] = true
			case len(fields) > 3 && fields[3] == state:
				_, hex, _ := strings.Cut(fields[1], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				found["port "+strconv.Itoa(int(port))] = true
			}
		}
	}
	return found
}

// noRoutes counts the tries at other machines in the network namespace of a process, given by its folder in /proc.
func noRoutes(process string) (count int) {
	// In snmp a line of names is followed by one of numbers. In snmp6 each name is followed by its number.
	text, _ := os.ReadFile(process + "/net/snmp")
	if lines := strings.SplitN(string(text), "\n", 3); len(lines) == 3 {
		if i := slices.Index(strings.Fields(lines[0]), "OutNoRoutes"); i >= 0 {
			count, _ = strconv.Atoi(strings.Fields(lines[1])[i])
		}
	}
	text, _ = os.ReadFile(process + "/net/snmp6")
	_, rest, _ := strings.Cut(string(text), "Ip6OutNoRoutes")
	number, _, _ := strings.Cut(rest, "\n")
	count6, _ := strconv.Atoi(strings.TrimSpace(number))
	return count + count6
}
