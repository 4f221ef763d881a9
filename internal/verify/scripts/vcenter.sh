# Asks the URL $1 twice: for its certificate, and whether that verifies. Further arguments are curl's for the second.
# It writes its result to the file $RESULT, and sends no login.
set -eu

url=$1
shift

ask() { curl --silent --show-error --globoff --max-time 20 --output /dev/null "$@" "$url"; }

# curl prints certificates from version 7.88.
answer=$(ask --insecure --write-out '%{http_code} %{certs}')

certificate=
case $answer in *'-----BEGIN CERTIFICATE-----'*)
	certificate=${answer#*-----BEGIN CERTIFICATE-----}
	certificate=${certificate%%-----END*}
	;;
esac

distrust=$(ask "$@" 2>&1) && distrust=

# Without quotes, each becomes one line. The kubelet keeps only the end of a long result.
set -f
{
	echo "certificate="$certificate
	echo "distrust="$distrust
	echo "status=${answer%% *}"
} >"$RESULT"
