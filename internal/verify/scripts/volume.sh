# What a test pod does in its volume, which is its working directory. It writes its result to the file $RESULT.
# The driver's image is Photon, whose commands may be toybox's: there is no dd, awk or tr.
set -eu

kibibytes() {
	blocks=$(stat -f -c '%b * %S' .)
	echo $(($blocks / 1024))
}

report() {
	sum=$(sha256sum "$1")
	size=$(kibibytes)
	printf 'checksum=%s\nkibibytes=%s\n' "${sum%% *}" "$size" >"$RESULT"
}

case $1 in
write)
	if [ ! -w . ]; then
		echo "user $(id -u) may not write to the volume" >&2
		exit 77
	fi

	# The unmount flushes it. A sync could be that of the whole node.
	head -c 4194304 /dev/urandom >data
	report data
	;;
read)
	report data
	;;
await-growth)
	while [ "$(kibibytes)" -lt "$2" ]; do sleep 1; done
	report data
	;;
reply)
	cat data >reply.part
	mv reply.part reply
	report data
	;;
await-reply)
	while [ ! -e reply ]; do sleep 1; done
	report reply
	;;
esac
