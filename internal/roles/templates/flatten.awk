	# The lines are:
	#   role        ID  NAME
	#   privilege   ID  PRIVILEGE
	#   user|group  PRINCIPAL  OBJECT  ID  PROPAGATE
	# A global permission has no object in the JSON, and gets the word global.

	function replace(text, old, new,    at, done) {
		while ((at = index(text, old)) > 0) {
			done = done substr(text, 1, at - 1) new
			text = substr(text, at + length(old))
		}

		return done text
	}

	function unquote(text) {
		gsub(/^[ \t]*"|",?$/, "", text)
		text = replace(replace(text, "\\\\", "\001"), "\\\"", "\"")
		text = replace(replace(replace(text, "\\u0026", "&"), "\\u003c", "<"), "\\u003e", ">")

		return replace(text, "\001", "\\")
	}

	BEGIN { OFS = "\t"; object = "global" }

	{
		key = tolower($1)
		value = $0
		sub(/^[^:]*: /, "", value)
	}

	key ~ /^]/ { in_privileges = 0 }
	in_privileges { print "privilege", id, unquote($0); next }

	key == "\"privilege\":" { in_privileges = (value == "[") }
	key == "\"roleid\":" { id = value + 0 }
	key == "\"name\":" { print "role", id, unquote(value) }
	key == "\"type\":" { type = unquote(value) }
	key == "\"value\":" { object = type ":" unquote(value) }
	key == "\"principal\":" { principal = unquote(value) }
	key == "\"group\":" { kind = (value ~ /^true/) ? "group" : "user" }

	key == "\"propagate\":" {
		print kind, principal, object, id, (value ~ /^true/)
		object = "global"
		count++
	}

	# Every vCenter has a permission on its root, so finding none means that the JSON has another form.
	END { if (count == 0) exit 1 }
