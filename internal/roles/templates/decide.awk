	# The answer is "keep", or "skip" and a reason, or the arguments of set_permission.
	#
	# In vCenter, only the nearest permission counts, and on one object that of a user hides those of its groups. So a
	# new permission must include all that the account has on the object, and all that the objects below inherit.

	# parse reads both user@domain and DOMAIN\user.
	function parse(text, name,    at) {
		text = tolower(text)

		if ((at = index(text, "\\")) > 0) {
			name["domain"] = substr(text, 1, at - 1)
			name["user"] = substr(text, at + 1)
		} else {
			at = index(text "@", "@")
			name["user"] = substr(text, 1, at - 1)
			name["domain"] = substr(text, at + 1)
		}
	}

	# vCenter writes corp.example.com by its alias, which is usually CORP.
	function is_own_domain(domain) {
		return domain == me["domain"] || index(me["domain"], domain ".") == 1
	}

	function add_all(list, set,    items, i) {
		for (i = split(list, items, " "); i > 0; i--) set[items[i]] = 1
	}

	# inherit adds what the nearest permission on a chain gives. Those on the first object count only if they
	# propagate, unless the question is about that object itself.
	function inherit(chain, for_itself, set,    objects, count, i, at) {
		count = split(chain " global", objects, " ")

		for (i = 1; i <= count; i++) {
			at = objects[i] SUBSEP ((i == 1 && for_itself) ? "any" : "propagating")

			if (at in own) return add_all(own[at], set)
			if (at in of_groups) return add_all(of_groups[at], set)
		}
	}

	function includes(set, other,    id) {
		for (id in other) if (!(id in set)) return 0

		return 1
	}

	function is_same(set, other) { return includes(set, other) && includes(other, set) }

	# assignable fills a set with the privileges of two others, except those that every role has.
	function assignable(first, second, set,    id) {
		for (id in first) if (id !~ /^System\./) set[id] = 1
		for (id in second) if (id !~ /^System\./) set[id] = 1
	}

	function has_exactly(role, wanted,    all, set) {
		add_all(privileges[role_id[role]], all)
		assignable(all, all, set)

		return is_same(set, wanted)
	}

	# answer chooses a role that has exactly these privileges, or a free name. Others may use an existing role.
	function answer(wanted, propagate,    n, role, id, list) {
		for (n = includes(needed, wanted) ? 1 : 2; ; n++) {
			role = ENVIRON["role"] (n > 1 ? "-" n : "")

			if (!(role in role_id)) break
			if (has_exactly(role, wanted)) return role " " propagate
		}

		for (id in wanted) list = list " " id

		return role " " propagate list
	}

	function decision(    count, chains, i, object, must_propagate, is_covered_below, passes_down) {
		if (namesake != "") {
			return "skip " namesake " has permissions, and may be the same account. " \
				"If it is, write that name for the account in this script. If not, grant the role by hand."
		}

		count = split(ENVIRON["chains"], chains, "\n")
		object = substr(chains[1], 1, index(chains[1], " ") - 1)

		for (i = 1; i <= count; i++) {
			inherit(chains[i], 1, here)
			if (object !~ /^(VirtualMachine|Datastore):/) inherit(chains[i], 0, below)
		}

		must_propagate = (ENVIRON["propagate"] == "true")
		is_covered_below = !must_propagate || includes(below, needed)
		if (includes(here, needed) && is_covered_below) return "keep"

		assignable(needed, here, wanted_here)
		assignable(needed, below, wanted_below)
		passes_down = ("System.Read" in below)

		# What reaches the objects below today must go on reaching them.
		if (must_propagate || passes_down) {
			if (is_same(wanted_here, wanted_below)) return answer(wanted_here, "true")
		}

		if (!must_propagate) {
			if (!passes_down || (object, "any") in own) return answer(wanted_here, "false")
		}

		return "skip it has other rights there than on the objects below, and one permission cannot keep both. " \
			"Add the privileges by hand: " ENVIRON["needed"]
	}

	BEGIN {
		parse(ENVIRON["account"], me)
		add_all(ENVIRON["needed"], needed)
		for (i = split(tolower(ENVIRON["groups"]), names, "\n"); i > 0; i--) is_member[names[i]] = 1
	}

	$1 == "role" { role_id[$3] = $2 }
	$1 == "privilege" { privileges[$2] = privileges[$2] " " $3 }

	$1 == "group" && (tolower($2) in is_member) {
		of_groups[$3, "any"] = of_groups[$3, "any"] privileges[$4]
		if ($5) of_groups[$3, "propagating"] = of_groups[$3, "propagating"] privileges[$4]
	}

	$1 == "user" {
		parse($2, other)
		if (other["user"] != me["user"]) next
		if (!is_own_domain(other["domain"])) { namesake = $2; next }

		own[$3, "any"] = privileges[$4]
		if ($5) own[$3, "propagating"] = privileges[$4]
	}

	END { print decision() }
