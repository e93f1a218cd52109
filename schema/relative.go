package schema

import (
	"strconv"
	"strings"
	"time"
)

// Absolute rewrites a date such as "tomorrow", "friday 17:00" or "+3d" as one
// that ParseDue reads, counting from now in now's zone. Other text stays as it is.
func Absolute(text string, now time.Time) string {
	words := strings.Fields(strings.ToLower(text))
	switch {
	case len(words) > 2 && words[0] == "in":
		words = append([]string{"+" + words[1] + words[2]}, words[3:]...)
	case len(words) > 1 && words[0] == "next" && (words[1] == "week" || words[1] == "month"):
		words = append([]string{"+1" + words[1]}, words[2:]...)
	case len(words) == 0:
		return text
	}
	// Days are counted on the calendar, where daylight saving has no part.
	day := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	clock := strings.Join(words[1:], " ")
	switch count, unit := offsetIn(words[0]); unit {
	case "min", "minute":
		return instantAfter(now, time.Duration(count)*time.Minute, clock)
	case "h", "hour":
		return instantAfter(now, time.Duration(count)*time.Hour, clock)
	case "d", "day":
		day = day.AddDate(0, 0, count)
	case "w", "week":
		day = day.AddDate(0, 0, 7*count)
	case "mo", "month":
		day = monthsAfter(day, count)
	default:
		days, ok := daysUntil(words[0], day.Weekday())
		// What follows must be a clock time: "Friday 4 September 2026" is a date already.
		if !ok || clock != "" && !isClock(clock) {
			return text
		}
		day = day.AddDate(0, 0, days)
	}
	return strings.TrimSpace(day.Format(time.DateOnly) + " " + clock)
}

// Ago reads a length of time such as "2h", "1w", "3 months ago" or "last week", and goes back that far from now.
func Ago(text string, now time.Time) (then time.Time, ok bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "-"), " ago")
	if unit, ok := strings.CutPrefix(text, "last "); ok {
		text = "1" + unit
	}
	switch count, unit := offsetIn("+" + strings.ReplaceAll(text, " ", "")); unit {
	case "mo", "month":
		return monthsAfter(now, -count), true
	case "y", "year":
		return monthsAfter(now, -12*count), true
	}
	length, err := ParseDuration(text)
	return now.Add(-length), err == nil
}

// monthsAfter keeps the day of the month, or takes the last day of a month that is too short for that.
func monthsAfter(day time.Time, count int) time.Time {
	last := day.AddDate(0, count+1, -day.Day())
	return last.AddDate(0, 0, min(0, day.Day()-last.Day()))
}

// offsetIn reads "+3d" or "+2weeks". The unit is "" for any other word.
func offsetIn(word string) (count int, unit string) {
	digits, ok := strings.CutPrefix(word, "+")
	unit = strings.TrimLeft(digits, "0123456789")
	n, err := strconv.ParseUint(strings.TrimSuffix(digits, unit), 10, 16)
	if !ok || err != nil {
		return 0, ""
	}
	return int(n), strings.TrimSuffix(unit, "s")
}

// instantAfter keeps what followed the offset, for ParseDue to refuse.
func instantAfter(now time.Time, d time.Duration, rest string) string {
	return strings.TrimSpace(now.Add(d).Format(time.RFC3339) + " " + rest)
}

// daysUntil reads the name of a day. A weekday is the next such day after today.
func daysUntil(word string, today time.Weekday) (int, bool) {
	switch word {
	case "yesterday":
		return -1, true
	case "today":
		return 0, true
	case "tomorrow":
		return 1, true
	}
	for days := 1; days <= 7 && len(word) >= 3; days++ {
		if strings.HasPrefix(strings.ToLower(time.Weekday((int(today)+days)%7).String()), word) {
			return days, true
		}
	}
	return 0, false
}

func isClock(text string) bool {
	text = strings.TrimPrefix(text, "at ")
	after := strings.TrimLeft(text, "0123456789 ")
	return after != text && (strings.HasPrefix(after, ":") || after == "am" || after == "pm")
}
