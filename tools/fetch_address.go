package tools

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// hostOf returns the host as it is looked up, so that no other spelling dodges a rule.
func hostOf(target *url.URL) string {
	host := target.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimRight(strings.ToLower(host), ".")
}

// portOf returns the port that is dialled, in its one spelling.
func portOf(target *url.URL) string {
	usual := "80"
	if target.Scheme == "https" {
		usual = "443"
	}
	return cmp.Or(strings.TrimLeft(target.Port(), "0"), usual)
}

// privateHost reports whether host is private by its spelling alone.
func privateHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return privateAddress(address)
	}
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	// A last part that starts with a digit makes it an address in an old form, such as 127.1.
	return dot < 0 || last[0] <= '9' || slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "arpa"}, last)
}

// privateAddress reports whether address is off the public internet. 198.18.0.0/15 counts as
// public, because proxies such as Clash answer every name with an address from it.
func privateAddress(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	if within("64:ff9b::/96") { // NAT64 carries an IPv4 address
		address, _ = netip.AddrFromSlice(address.AsSlice()[12:])
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc([]string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "::/96", "fec0::/10"}, within)
}
