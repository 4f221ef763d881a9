# The drivers for each Kubernetes minor, oldest first. Every version here has a published image.
- {minor: "1.20", cpi: 1.20.1, csi: 2.4.3}
- {minor: "1.21", cpi: 1.21.3, csi: 2.5.4}
- {minor: "1.22", cpi: 1.22.8, csi: 2.6.3}
- {minor: "1.23", cpi: 1.23.4, csi: 2.7.2}
- {minor: "1.24", cpi: 1.24.6, csi: 2.7.2}
- {minor: "1.25", cpi: 1.25.3, csi: 3.0.2}
- {minor: "1.26", cpi: 1.26.2, csi: 3.1.2}
- {minor: "1.27", cpi: 1.27.0, csi: 3.3.1}
- {minor: "1.28", cpi: 1.28.1, csi: 3.3.1}
- {minor: "1.29", cpi: 1.29.0, csi: 3.3.1}
- {minor: "1.30", cpi: 1.30.2, csi: 3.3.1}
- {minor: "1.31", cpi: 1.31.1, csi: 3.5.1}
- {minor: "1.32", cpi: 1.32.3, csi: 3.6.3}
- {minor: "1.33", cpi: 1.33.1, csi: 3.7.3}
- {minor: "1.34", cpi: 1.34.0, csi: 3.7.3}
- {minor: "1.35", cpi: 1.35.1, csi: 3.7.3}
- {minor: "1.36", cpi: 1.36.0, csi: 3.7.3,
   note: "upstream's range for it ends at 1.35, and Rancher ships this line on 1.36"}
- {minor: "1.37", cpi: 1.37.0, csi: 3.7.3,
   note: "upstream's range for it ends at 1.35", untested: true}
