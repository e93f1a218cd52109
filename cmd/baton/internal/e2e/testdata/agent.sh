#!/bin/bash
# An agent that does what a test has written down for its task, in $SCRIPTS/ID: a word for each attempt.
briefing=$(cat)
id=$BATON_TASK
echo "$briefing" >"$SCRIPTS/$id.briefing"
exec 9>"$SCRIPTS/$id.lock"
flock -n 9 || echo "$id" >>"$SCRIPTS/crowded"

if rm "$SCRIPTS/$id.limit" 2>/dev/null; then
	echo "You have hit your usage limit."
	exit 1
fi
failed=$(sed -n "s/^- run@$id: Attempt \(.\) of . failed.*/\1/p" <<<"$briefing" | tail -1)
read -ra steps <"$SCRIPTS/$id"
step=${steps[${failed:-0}]:-succeed}

# Each line that is recorded as written must be found again afterwards.
line="$id-$$-$RANDOM"
echo "$line" >>"$id.txt"
echo "$line" >>"$SCRIPTS/written"

rm -f "$id.bad"
if read -r kind pair 2>/dev/null <"$SCRIPTS/$id.pair"; then
	case $kind in
	conflict) { grep -hv '^[<=>]' "pair$pair" 2>/dev/null; echo "$id"; } | sort -u >"$id.new" && mv "$id.new" "pair$pair" ;;
	clash) rm -f "port$pair-$id"; compgen -G "port$pair-*" >/dev/null || touch "port$pair-$id" ;;
	esac
fi

case $step in
lie) touch "$id.bad" ;;
boast) echo "ALL DONE"; exit 0 ;;
crash) kill -9 $$ ;;
hang) setsid sleep 1000 & sleep 1000 ;;
ask) exec baton block "$id" "Which way?" ;;
act) bash "$SCRIPTS/$id.act"; setsid sleep 1000 & sleep 1000 ;;
own) exec bash "$SCRIPTS/$id.act" ;;
commit) git add "$id.txt" && git commit -qm "Work on $id" ;;
esac
baton done "$id" --met 1 --note "Finished" || baton done "$id" --met 1
