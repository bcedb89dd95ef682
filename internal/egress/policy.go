// Package egress makes connections to addresses that a caller chose. It checks the address that is dialled, after
// name resolution and on every redirect, so neither can lead to a private network that the operator has not listed.
package egress

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap"
)

// Policy says which addresses may be dialled. Its zero value allows the public internet only.
type Policy struct {
	networks []netip.Prefix
	hosts    []string
	anywhere bool
}

// Anywhere allows every address. It is for the library's own user, who could reach them anyway.
func Anywhere() Policy { return Policy{anywhere: true} }

var hostName = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`)

// Parse allows the public internet, and the addresses, networks (10.0.0.0/8) and host names that are listed.
func Parse(entries ...string) (p Policy, _ error) {
	for _, entry := range entries {
		entry = canonical(strings.TrimSpace(entry))
		if network, err := netip.ParsePrefix(entry); err == nil {
			p.networks = append(p.networks, network)
		} else if address, err := netip.ParseAddr(entry); err == nil {
			p.networks = append(p.networks, netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()))
		} else if hostName.MatchString(entry) {
			p.hosts = append(p.hosts, entry)
		} else if entry != "" {
			return Policy{}, recap.Errorf(recap.Invalid, "%q is not an address, a network or a host name", entry).
				Fix("write it like 192.168.1.20, 192.168.1.0/24 or nas.local")
		}
	}
	return p, nil
}

// UnmarshalText is Parse for entries with commas between them.
func (p *Policy) UnmarshalText(text []byte) (err error) {
	*p, err = Parse(strings.Split(string(text), ",")...)
	return err
}

// Allows reports whether an address may be dialled for a host, which is a name or the address as it was written.
func (p Policy) Allows(host string, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return p.anywhere || slices.Contains(p.hosts, canonical(host)) || within(p.networks, address) || isPublic(address)
}

// IsLoopback reports whether a host, as it is written, is this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func canonical(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

func isPublic(address netip.Addr) bool {
	network := netip.MustParsePrefix
	if network("64:ff9b::/96").Contains(address) { // NAT64, by which IPv6-only machines reach the IPv4 address at its end
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	special := []netip.Prefix{
		network("0.0.0.0/8"), network("240.0.0.0/4"), network("192.0.0.0/24"), network("2001::/23"), // reserved
		network("100.64.0.0/10"), network("198.18.0.0/15"), // carriers, VPNs and laboratories
		network("192.0.2.0/24"), network("198.51.100.0/24"), network("203.0.113.0/24"), network("2001:db8::/32"), network("3fff::/20"), // examples
		network("192.88.99.0/24"), network("2002::/16"), // 6to4 tunnels
		network("168.63.129.16/32"), // what Azure's machines call their host
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !within(special, address) &&
		(address.Is4() || network("2000::/3").Contains(address))
}
