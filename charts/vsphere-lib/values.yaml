# A library chart takes its values from the chart that includes it.
