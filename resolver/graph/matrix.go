package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/support"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Column is one cluster version, and the catalogs that it has.
type Column struct {
	Cluster  *cluster.Cluster
	Catalogs []*catalog.Catalog
	// Support is by package. It comes before what the catalogs say.
	Support map[string][]catalog.Support
}

// Matrix is what a fresh subscription to each channel gets on each of some clusters.
type Matrix struct {
	// Options has no cluster.
	Options
	Clusters []*cluster.Cluster
	// Rows is in the order of the catalogs, then by package, then in OLM's order of channels.
	Rows []*Row
	// Unchecked is what could not be judged about the heads.
	Unchecked []string
}

// Row is one channel.
type Row struct {
	Catalog, Package, Channel string
	// Default is set for the default channel in the newest catalog that has the channel.
	Default bool
	Cells   []Cell
}

// Cell is one channel on one cluster.
type Cell struct {
	// Newest is the head of the channel, which is nil where that cluster's catalog lacks the channel
	// or has its package broken.
	Newest *catalog.Bundle
	// Head is what a fresh subscription gets, or nil. Reasons is why that is not Newest, or why it
	// cannot run.
	Head    *catalog.Bundle
	Reasons []cluster.Reason
	// Declared is whether Head declares any limit on the cluster's version.
	Declared bool
	// Supported is set where the maker's lifecycle lists the cluster's version for Head, and
	// Unsupported where it lists only others.
	Supported, Unsupported bool
	// Default is whether that cluster's catalog has this as the default channel.
	Default bool
	// Stock is what stock OLM does.
	Stock solve.Step
}

// HeldBack reports whether the cluster gets an older bundle than the channel has.
func (c Cell) HeldBack() bool { return c.Head != nil && c.Head != c.Newest }

// BuildMatrix takes columns whose catalogs have the same names in the same order.
func BuildMatrix(ctx context.Context, columns []Column, options Options) (*Matrix, error) {
	return interrupt.Run(func() *Matrix { return buildMatrix(ctx, columns, options) })
}

func buildMatrix(ctx context.Context, columns []Column, options Options) *Matrix {
	m := &Matrix{Options: options, Clusters: group.Map(columns, func(c Column) *cluster.Cluster { return c.Cluster })}
	type key struct {
		catalog      int
		pkg, channel string
	}
	rows, order := map[key]*Row{}, []key{}
	var solver *solve.Solver
	for i, column := range slices.Backward(columns) {
		if solver == nil || !slices.Equal(column.Catalogs, columns[i+1].Catalogs) {
			solver = solve.New(ctx, index.New(column.Catalogs...))
		}
		options.Cluster = column.Cluster
		for number, c := range column.Catalogs {
			for _, pkg := range c.Packages {
				if options.Package != "" && options.Package != pkg.Name {
					continue
				}
				b := newBuilder(options, solver, c.Name, pkg)
				for _, channel := range pkg.Channels {
					if options.Channel != "" && options.Channel != channel.Name {
						continue
					}
					k := key{number, pkg.Name, channel.Name}
					isDefault := channel.Name == pkg.DefaultChannel
					if rows[k] == nil {
						rows[k] = &Row{Catalog: c.Name, Package: pkg.Name, Channel: channel.Name, Default: isDefault, Cells: make([]Cell, len(columns))}
						order = append(order, k)
					}
					rows[k].Cells[i] = b.cell(channel)
					rows[k].Cells[i].Default = isDefault
				}
			}
		}
	}
	slices.SortStableFunc(order, func(a, b key) int { return cmp.Or(a.catalog-b.catalog, strings.Compare(a.pkg, b.pkg)) })
	m.Rows = group.Map(order, func(k key) *Row { return rows[k] })
	m.markSupport(columns)
	var heads []*catalog.Bundle
	for _, row := range m.Rows {
		heads = append(heads, group.Map(row.Cells, func(c Cell) *catalog.Bundle { return c.Head })...)
	}
	heads = slices.DeleteFunc(group.Distinct(heads), func(b *catalog.Bundle) bool { return b == nil })
	m.Unchecked = m.Clusters[0].Unchecked(heads)
	return m
}

// markSupport asks every column's catalogs, as a plan does, since the newest know most.
func (m *Matrix) markSupport(columns []Column) {
	var catalogs []*catalog.Catalog
	for _, column := range columns {
		catalogs = append(catalogs, column.Catalogs...)
	}
	catalogs = group.Distinct(catalogs)
	for _, row := range m.Rows {
		for i, column := range columns {
			if cell := &row.Cells[i]; cell.Head != nil {
				verdict := support.Table{Given: column.Support, Catalogs: catalogs}.Of(cell.Head, column.Cluster)
				cell.Supported, cell.Unsupported = verdict.Supported, verdict.Unsupported()
			}
		}
	}
}

func (b *builder) cell(channel *catalog.Channel) Cell {
	if b.pkg.Broken() {
		return Cell{Reasons: b.brokenReasons()}
	}
	order := b.order(channel)
	newest := cmp.Or(order.Head(), channel.Heads()[0])
	fresh := subscription{channel: channel}
	stock := b.step(fresh, true, b.OLM)
	head := b.resolve(fresh).ours.to
	c := Cell{
		Newest:  newest.Bundle,
		Reasons: b.obstacles(channel, newest),
		Stock:   stock,
	}
	if head == nil {
		return c
	}
	if b.OLM.RefusesAfterChoosing() && !b.Stock {
		if refusals := b.obstacles(channel, order.Entry(head.Name)); len(refusals) > 0 { // It is chosen, and then refused.
			c.Reasons = refusals
			return c
		}
	}
	c.Head, c.Declared = head, len(b.Cluster.Limits(head)) > 0
	return c
}
