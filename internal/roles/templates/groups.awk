	# A member would have been seen with the privileges of the role of its group. Half of them count as enough, in
	# case vCenter did not report some.

	BEGIN { for (i = split(ENVIRON["seen"], ids, " "); i > 0; i--) was_seen[ids[i]] = 1 }

	$1 == "privilege" && $3 !~ /^System\./ { given[$2]++; if ($3 in was_seen) had[$2]++ }
	$1 == "privilege" && $3 == "System.Read" { gives_access[$2] = 1 }
	$1 == "group" { group_of[NR] = $2; role_of[NR] = $4 }

	END {
		for (line in role_of) {
			role = role_of[line]

			# No Access has nothing that a change could take away, but it can hide what the account would keep.
			is_no_access = !(role in gives_access) && !(role in given)
			if (is_no_access && ENVIRON["decision"] != "keep") continue

			fits = ("System.Read" in was_seen) && 2 * had[role] >= given[role]
			if (fits || ENVIRON["seen"] == "unknown") print group_of[line]
		}
	}
