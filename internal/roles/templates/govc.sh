# A default datacenter would change what a path means.
unset GOVC_DATACENTER

newline='
'
pass='' skipped=0 known_groups='' accounts_in_doubt='' pool='' pool_chain=''

say() { printf '%s\n' "$*"; }

stop() {
	say "Error: $*" >&2
	[ "$pass" = apply ] || say 'Nothing was changed.' >&2
	exit 1
}

# require NAME VALUE stops unless a variable has a value.
require() {
	case $2 in
	*[![:space:]]*) ;;
	*) stop "$1 is not set. The top of this script says what it holds." ;;
	esac
}

# each_line LIST COMMAND... runs a command once for each entry of a list, with that as its last argument.
each_line() {
	remaining=$1$newline
	shift

	while [ -n "$remaining" ]; do
		entry=${remaining%%"$newline"*} remaining=${remaining#*"$newline"}

		case $entry in
		'' | none) ;;
		*) "$@" "$entry" ;;
		esac
	done
}

# require_groups ACCOUNT NAME VALUE stops if the account may be in a group that matters, unless the variable says which.
# Its own permission would hide theirs, so the new role has to include them.
require_groups() {
	known_groups=$(say "$known_groups" | sed '/^$/d' | sort -u)

	if [ -z "$3" ] && say "$accounts_in_doubt" | grep -Fxq -e "$1"; then
		stop "$2 is not set. These groups have permissions on the objects in question:$newline$known_groups
Set it to those that $1 is in, also through other groups, one on each line. Or set it to: none"
	fi

	each_line "$3" require_known_group "$2"
}

require_known_group() {
	say "$known_groups" | grep -Fixq -e "$2" ||
		stop "$1 has $2, which has no permission here. Choose among these:$newline$known_groups"
}

# as_pattern TEXT prints the pattern that matches only that text, since govc takes every path for a pattern.
as_pattern() { say "$1" | sed 's/[\\*?.[]/\\&/g'; }

# locate TYPE PATH sets ref to an object, and chain to that object and all above it, nearest first.
locate() {
	full_path=$2

	case $1:$2 in
	*:/*) ;;
	Datacenter:*)
		full_path=$(govc find -type d -name "$(as_pattern "$2")" /) || stop 'govc has failed.'
		[ -n "$full_path" ] || stop "There is no datacenter $2."
		;;
	*) stop "$2 is no inventory path, which starts with a slash." ;;
	esac

	chain=$(govc find -i -p "$(as_pattern "$full_path")") || stop "There is no single $1 at $2."
	chain=$(say "$chain" | tr '\n' ' ')
	ref=${chain%% *}

	case $ref in
	"$1":*) ;;
	*) stop "There is no $1 at $2." ;;
	esac

	# The folders right below a datacenter take no permissions, and have those of the datacenter.
	case $1:${chain#* } in
	Folder:Datacenter:*) chain=${chain#* } ref=${chain%% *} ;;
	esac
}

# locate_pool sets pool_chain to the resource pool of the VM in ref and all above that. A VM inherits from there too.
locate_pool() {
	above=$(govc object.collect -s "$ref" resourcePool) || stop 'govc has failed.'
	[ "$above" != "$pool" ] || return 0

	pool=$above pool_chain=''

	while [ -n "$above" ]; do
		pool_chain="$pool_chain $above"
		above=$(govc object.collect -s "$above" parent) || stop 'govc has failed.'
	done
}

# read_permissions TYPE PATH sets ref, chains, and permissions: all roles, and the permissions on those chains.
read_permissions() {
	locate "$1" "$2"
	chains=$chain

	if [ "$1" = VirtualMachine ]; then
		locate_pool
		chains="$chain$newline$ref$pool_chain"
	fi

	# The chains are split into words on purpose. They hold only IDs.
	permissions=$(govc permissions.ls -json -i $chains) || stop "Cannot read the permissions on $2."
	permissions=$(say "$permissions" | flatten) || stop 'Cannot understand the output of govc. Use a newer one.'
}

# grant ROLE PROPAGATE TYPE PATH looks the object up in the first pass, and grants the role in the second.
grant() {
	read_permissions "$3" "$4"

	if [ "$pass" = apply ]; then
		apply "$1" "$2" "$4"
	else
		note_groups "$1" "$2" "$4"
	fi
}

# note_groups ROLE PROPAGATE PATH keeps the groups that read_permissions has found, and whether they matter.
note_groups() {
	known_groups=$known_groups$newline$(say "$permissions" | awk -F '\t' '$1 == "group" { print $2 }')

	if depends_on_groups "$@"; then
		accounts_in_doubt=$accounts_in_doubt$newline$account
	fi
}

# depends_on_groups ROLE PROPAGATE PATH succeeds if the account may be in a group whose rights a change would hide, or
# whose nearer permission hides the role that the account seems to have. It is a subshell, since it changes groups.
depends_on_groups() (
	work_out "$@"

	candidates=$(say "$permissions" | possible_groups)
	[ -n "$candidates" ] || return 1

	# A change would hide the rights of any of them.
	if [ "$decision" != keep ]; then
		return 0
	fi

	# No change seems needed. Decide again as a member of each group: work_out reads the variable groups.
	say "$candidates" | while IFS= read -r groups; do
		work_out "$@"
		[ "$decision" = keep ] || say "$groups"
	done | grep -q .
)

# grant_each ROLE PROPAGATE TYPE LIST is grant for each path in a list.
grant_each() { each_line "$4" grant "$1" "$2" "$3"; }

# work_out ROLE PROPAGATE PATH sets label and decision, from what read_permissions has found.
work_out() {
	label="$account on $3"
	decision=$(
		role=$1 propagate=$2 needed=$(privileges_of "$1")
		export account groups chains role propagate needed
		say "$permissions" | decide
	) || stop "Cannot work out the rights of $label."
}

# apply ROLE PROPAGATE PATH acts on the decision.
apply() {
	work_out "$@"

	case $decision in
	keep)
		say "kept: $label has all of $1 already"
		;;
	skip*)
		skipped=$((skipped + 1))
		say "SKIPPED: $label needs $1, but ${decision#skip }" >&2
		;;
	*)
		# The decision is split into words on purpose. It holds only the names of a role and of privileges.
		set_permission $decision
		;;
	esac
}

# set_permission ROLE PROPAGATE [PRIVILEGE...] first creates the role if it is given privileges.
set_permission() {
	new_role=$1 propagates=$2
	shift 2

	if [ $# -gt 0 ]; then
		govc role.create "$new_role" "$@" || stop "Cannot create the role $new_role."
		say "created: the role $new_role with $*"
	fi

	govc permissions.set -principal "$account" -role "$new_role" -propagate="$propagates" -i "$ref" ||
		stop "Cannot set the permission of $label."
	say "granted: $new_role to $label ($ref, propagate=$propagates)"
}

# check_all GRANTS tries the login only once, since single sign-on locks an account after a few failures.
check_all() {
	govc role.ls >/dev/null || stop 'govc cannot log in.'

	pass=check
	"$1"
}

apply_all() {
	pass=apply
	"$1"
}

leave_out() { say "For the grants in $1, run this script with GOVC_URL=$1" >&2; }

finish() {
	[ "$pass" = apply ] || stop 'GOVC_URL names no vCenter of this script.'
	[ "$skipped" -eq 0 ] || exit 2
}
