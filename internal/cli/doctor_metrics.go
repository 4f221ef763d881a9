package cli

import (
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/vsphere-install/vsphere-install/internal/doctor"
	"github.com/vsphere-install/vsphere-install/internal/redact"
)

// gauge is a metric of "doctor -o prometheus", with its samples.
type gauge struct{ *dto.MetricFamily }

func newGauge(name, help string) gauge {
	return gauge{&dto.MetricFamily{
		Name: new("vsphere_install_doctor_" + name),
		Help: &help,
		Type: dto.MetricType_GAUGE.Enum(),
	}}
}

func (g gauge) set(value int64, labels ...*dto.LabelPair) {
	g.Metric = append(g.Metric, &dto.Metric{Label: labels, Gauge: &dto.Gauge{Value: new(float64(value))}})
}

func (g gauge) setIf(isTrue bool, labels ...*dto.LabelPair) {
	if isTrue {
		g.set(1, labels...)
	} else {
		g.set(0, labels...)
	}
}

func label(name, value string) *dto.LabelPair {
	return &dto.LabelPair{Name: &name, Value: new(redact.Printable(value))}
}

// notApplicable is the status, in metrics, of a check that had nothing to judge.
const notApplicable = "not_applicable"

// metricsText is in Prometheus' text format. Subjects and messages stay out of it, since each would start a series.
func metricsText(all []examined) (string, error) {
	var (
		up       = newGauge("up", "1 if the cluster could be checked, and 0 if not.")
		when     = newGauge("timestamp_seconds", "When the cluster was checked, in seconds since 1970.")
		checks   = newGauge("checks", "The number of checks, by their worst finding.")
		findings = newGauge("findings", "The number of findings of one check, by their status.")
		blocked  = newGauge("upgrade_blocked", "1 if the planned upgrade is blocked, and 0 if not.")
	)

	for _, e := range all {
		cluster := label("cluster", e.name)
		countFindings(findings, cluster, e.report)

		if e.isFleet {
			continue
		}

		up.setIf(e.err == nil, cluster)

		if e.err == nil {
			when.set(e.report.Cluster.Time.Unix(), cluster)
			countChecks(checks, cluster, e.report.Summary)
		}

		if plan := e.report.Upgrade; plan != nil {
			blocked.setIf(plan.Blocked, cluster)
		}
	}

	var text strings.Builder

	for _, g := range []gauge{up, when, checks, findings, blocked} {
		if len(g.Metric) == 0 {
			continue
		}

		if _, err := expfmt.MetricFamilyToText(&text, g.MetricFamily); err != nil {
			return "", err
		}
	}

	return text.String(), nil
}

func countChecks(g gauge, cluster *dto.LabelPair, s doctor.Summary) {
	g.set(int64(s.Fail), cluster, label("status", string(doctor.Fail)))
	g.set(int64(s.Warn), cluster, label("status", string(doctor.Warn)))
	g.set(int64(s.Unknown), cluster, label("status", string(doctor.Unknown)))
	g.set(int64(s.Pass), cluster, label("status", string(doctor.Pass)))
	g.set(int64(s.NotApplicable), cluster, label("status", notApplicable))
}

func countFindings(g gauge, cluster *dto.LabelPair, report doctor.Report) {
	type series struct{ check, status string }

	var order []series

	counts := map[series]int64{}

	for _, f := range report.Checks {
		s := series{check: f.ID, status: string(f.Status)}
		if f.IsIdle() {
			s.status = notApplicable
		}

		if counts[s] == 0 {
			order = append(order, s)
		}

		counts[s]++
	}

	for _, s := range order {
		g.set(counts[s], cluster, label("check", s.check), label("status", s.status))
	}
}
