# govc_is_at HOST:PORT succeeds if GOVC_URL names that vCenter. The script never sends your login anywhere else.
govc_is_at() {
	[ -n "${GOVC_URL-}" ] || return 1

	govc_address=$(command govc env GOVC_URL | tr '[:upper:]' '[:lower:]')
	govc_address=${govc_address%%/*}
	wanted_address=$(printf '%s' "$1" | tr '[:upper:]' '[:lower:]')

	[ "$govc_address" = "$wanted_address" ] || [ "$govc_address:443" = "$wanted_address" ]
}
