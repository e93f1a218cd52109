package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The patterns match lower-case text with single spaces.
var (
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|t| at | )(?:(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\b\.?)?|(\d\d?) ?([ap])\.?m\b\.?)`)
	})
	offsetPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^( \d{4})? ?(?:(?:utc|gmt)?([+-])(\d\d?)(?::?(\d\d))?(?: [a-z]{3,5}$| \([a-z ]+\)$|\[[a-z_/]+\]$)?|z|utc|gmt)( |$)`)
	})
	compactPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{8})t(\d\d)(\d\d)(\d\d)?`)
	})
)

// parseDate reads a date, or a date and a time with or without an offset.
func parseDate(text string) (Due, error) {
	var d Due
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		d = Due{at.UTC(), DueInstant}
	} else if at, err := time.Parse(time.DateOnly, text); err == nil {
		d = Due{at, DueDate}
	} else if d, err = parseLooseDate(text); err != nil {
		return Due{}, err
	}
	if !writable(d.At) {
		return Due{}, notADate(text)
	}
	return d, nil
}

// parseTime reads a timestamp. One without an offset is in UTC.
func parseTime(text string) (time.Time, error) {
	d, err := parseDate(strings.TrimSpace(text))
	return d.At, err
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// writable reports whether RFC 3339 can spell t.
func writable(t time.Time) bool {
	year := t.UTC().Year()
	return 1 <= year && year <= 9999
}

func notADate(text string) error {
	return fmt.Errorf("%s is not a date; write it like 2026-09-04 or 2026-09-04T16:00:00Z", excerpt(text))
}

// parseLooseDate takes the clock and the offset out of text, and reads what is left as a day.
func parseLooseDate(text string) (Due, error) {
	if len(text) > 100 {
		return Due{}, notADate(text)
	}
	s := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if m := compactPattern().FindStringSubmatch(s); m != nil {
		s = fmt.Sprintf("%s %s:%s:%s%s", m[1], m[2], m[3], cmp.Or(m[4], "00"), s[len(m[0]):])
	}
	m := clockPattern().FindStringSubmatch(s)
	if m == nil {
		day, err := parseDay(s, text)
		return Due{day, DueDate}, err
	}
	before, after, _ := strings.Cut(s, m[0])
	clock, ok := clockReading(m)
	kind := DueLocal
	if z := offsetPattern().FindStringSubmatch(after); z != nil {
		offset := time.Duration(number(z[3]))*time.Hour + time.Duration(number(z[4]))*time.Minute
		ok = ok && number(z[3]) < 24 && number(z[4]) < 60
		if z[2] == "-" {
			offset = -offset
		}
		clock, kind, after = clock-offset, DueInstant, z[1]+" "+after[len(z[0]):]
	}
	if !ok || after != "" && after[0] != ' ' && after[0] != ',' {
		return Due{}, notADate(text)
	}
	day, err := parseDay(before+" "+after, text)
	return Due{day.Add(clock), kind}, err
}

// clockReading turns a match of clockPattern into the time since midnight.
func clockReading(m []string) (time.Duration, bool) {
	hour, minute, second := number(m[1]+m[6]), number(m[2]), number(m[3])
	if half := m[5] + m[7]; half != "" {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour %= 12
		if half == "p" {
			hour += 12
		}
	}
	clock := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(number((m[4] + "000000000")[:9]))
	return clock, clock <= 24*time.Hour && minute < 60 && second < 60
}

// parseDay reads the calendar date s, which is part of text.
func parseDay(s, text string) (time.Time, error) {
	var numbers []string
	month, weekday := 0, -1
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" ,./-年月日", r) }) {
		digits := word[:len(word)-len(strings.TrimLeft(word, "0123456789"))]
		asMonth := nameIndex(word, 12, func(i int) string { return time.Month(i + 1).String() }) + 1
		asWeekday := nameIndex(word, 7, func(i int) string { return time.Weekday(i).String() })
		switch {
		case digits != "" && slices.Contains([]string{"", "st", "nd", "rd", "th"}, word[len(digits):]):
			numbers = append(numbers, digits)
		case asMonth > 0 && month == 0:
			month = asMonth
		case asWeekday >= 0 && weekday < 0:
			weekday = asWeekday
		case word != "of":
			return time.Time{}, notADate(text)
		}
	}
	var shape string // a letter for each number: y for four digits, n for one or two
	for _, n := range numbers {
		shape += cmp.Or(map[int]string{1: "n", 2: "n", 4: "y", 8: "c"}[len(n)], "?")
	}
	var year, day int
	switch {
	case month > 0 && shape == "ny":
		day, year = number(numbers[0]), number(numbers[1])
	case month > 0 && shape == "yn":
		year, day = number(numbers[0]), number(numbers[1])
	case month == 0 && shape == "c":
		year, month, day = number(numbers[0][:4]), number(numbers[0][4:6]), number(numbers[0][6:])
	case month == 0 && shape == "ynn":
		year, month, day = number(numbers[0]), number(numbers[1]), number(numbers[2])
	case month == 0 && shape == "nny":
		day, month, year = number(numbers[0]), number(numbers[1]), number(numbers[2])
		if month > 12 {
			day, month = month, day
		} else if day <= 12 && day != month && day > 0 && month > 0 {
			return time.Time{}, fmt.Errorf("%s is ambiguous; write %04d-%02d-%02d or %04d-%02d-%02d", excerpt(text), year, day, month, year, month, day)
		}
	case month == 0 && shape == "nnn", month > 0 && shape == "nn":
		return time.Time{}, fmt.Errorf("%s is ambiguous; write the year in full, like 2026-09-04", excerpt(text))
	default:
		return time.Time{}, notADate(text)
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return time.Time{}, fmt.Errorf("%s is not a day in the calendar; check the month and the day", excerpt(text))
	}
	if weekday >= 0 && int(date.Weekday()) != weekday {
		return time.Time{}, fmt.Errorf("%s is a %s; correct the date or the weekday", excerpt(text), date.Weekday())
	}
	return date, nil
}

// nameIndex returns which of count English names starts with word, or -1.
func nameIndex(word string, count int, name func(int) string) int {
	for i := range count {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(name(i)), word) {
			return i
		}
	}
	return -1
}

// number returns the value of a few digits, and 0 for none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier is the earlier of two times, of which the first may be unset.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
