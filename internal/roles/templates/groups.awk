	# A member would have been seen with the privileges of the role of its group. Half of them count as enough, in
	# case vCenter did not report some.

	BEGIN { for (i = split(ENVIRON["seen"], ids, " "); i > 0; i--) was_seen[ids[i]] = 1 }

	$1 == "privilege" && $3 !~ /^System\./ { given[$2]++; if ($3 in was_seen) had[$2]++ }
	$1 == "privilege" && $3 == "System.Read" { gives_access[$2] = 1 }
	$1 == "group" { is_of_group[$4] = 1 }

	END {
		for (role in is_of_group) {
			if (!(role in gives_access) && !(role in given)) continue
			if (ENVIRON["seen"] == "unknown") exit 0
			if (("System.Read" in was_seen) && 2 * had[role] >= given[role]) exit 0
		}

		exit 1
	}
