package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/vsphere-install/vsphere-install/internal/driver"
	"github.com/vsphere-install/vsphere-install/internal/evidence"
	"github.com/vsphere-install/vsphere-install/internal/knownerror"
)

// seenCause is a state of the cluster or of vCenter that keeps an operation from working, whatever its error says.
type seenCause struct {
	// kind is the same for causes that differ only in their details.
	kind string
	text string
	fix  Remedy
}

func saw(fix Remedy, format string, args ...any) *seenCause {
	return &seenCause{kind: format, text: fmt.Sprintf(format, args...), fix: fix}
}

// seenCauseOf returns the first that it finds, or nil. A part that was not seen has none.
func (v *view) seenCauseOf(e *explainedFailure) *seenCause {
	var looks []func(*explainedFailure) *seenCause

	switch {
	case e.Operation == driver.Attach && e.Node != "":
		looks = append(looks, v.onAnotherNode, v.ofAnotherPV, v.onAnotherVM, v.outOfHostsReach)
	case e.Operation == driver.Mount:
		looks = append(looks, v.missingFromVM)
	case e.Operation == driver.Delete && e.Object.Kind == kindPV && e.Error == "":
		looks = append(looks, v.onAnotherNode, v.heldByFinalizer)
	case e.Operation == driver.Delete && e.Object.Kind == kindPV && !e.known.RulesOut("attachments"):
		looks = append(looks, v.onAnotherNode, v.ofAnotherPV, v.onAnotherVM)
	case e.Operation == driver.Provision:
		looks = append(looks, v.largerThanAnyDatastore)
	}

	for _, look := range looks {
		if cause := look(e); cause != nil {
			return cause
		}
	}

	return nil
}

// onAnotherNode finds a disk that Kubernetes itself still has on a node.
func (v *view) onAnotherNode(e *explainedFailure) *seenCause {
	for _, attachment := range v.attachmentsOf(e.PV) {
		node := attachment.Spec.NodeName
		if node == e.Node || driver.IsFileVolume(e.DiskID()) {
			continue
		}

		if attachment.DeletionTimestamp != nil {
			fix := remedy("Fix that detach first:", kubectlRead("describe", "volumeattachment", attachment.Name))

			return saw(fix, "it has yet to be detached from %s", node)
		}

		fix := remedy("Stop the pod that uses it there. A Deployment with such a volume needs one replica, and the "+
			"strategy Recreate. If no pod is left, the kubelet's log there says why it cannot unmount.",
			kubectlRead("get", "pods", "--all-namespaces", "--field-selector", "spec.nodeName="+node))

		return saw(fix, "it is still attached to %s, and a disk can be on only one node", node)
	}

	return nil
}

// ofAnotherPV finds a disk that two PVs name.
func (v *view) ofAnotherPV(e *explainedFailure) *seenCause {
	if e.DiskID() == "" || driver.IsFileVolume(e.DiskID()) {
		return nil
	}

	for _, pv := range v.index().pvsByDisk[e.DiskID()] {
		if pv != e.PV.Name {
			fix := remedy("Keep one PV for the disk. First give both the reclaim policy Retain, or the disk is "+
				"deleted with the other:", retain(e.PV.Name), retain(pv))

			return saw(fix, "the PV %s has the same disk", pv)
		}
	}

	return nil
}

func retain(pv string) command {
	return kubectl("patch", "pv", pv, "-p", `{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}`).marked(harmless)
}

// machineOf returns a node and its VM as the CSI driver's account sees it, or nil.
func (v *view) machineOf(node string) *evidence.Machine {
	for i, m := range v.machinesOf[driver.CSI] {
		if m.Node.Name == node && m.VM != nil && !m.VM.Unavailable {
			return &v.machinesOf[driver.CSI][i]
		}
	}

	return nil
}

// onAnotherVM finds a disk that vCenter has on a VM of which Kubernetes knows nothing.
func (v *view) onAnotherVM(e *explainedFailure) *seenCause {
	target := v.machineOf(e.Node)
	if e.Node != "" && target == nil { // any holder may be its VM
		return nil
	}

	for _, login := range v.LoginsOf(driver.CSI) {
		for _, vm := range v.index().holdersByDisk[login][e.DiskID()] {
			if target != nil && vm.Ref == target.VM.Ref {
				continue
			}

			return saw(releaseFrom(vm, login, e), "the VM %s still has its disk", vm.Name)
		}
	}

	return nil
}

// releaseFrom has no command that detaches, since the VM may be using the disk for another cluster.
func releaseFrom(vm *evidence.DiskHolder, login *evidence.Login, e *explainedFailure) Remedy {
	advice := "Find out what in that VM uses the disk. Only if nothing does, remove the VM's snapshots, and take the " +
		"disk off it with govc disk.detach."
	if e.Operation == driver.Delete {
		advice += " The disk is then deleted for good."
	}

	return remedy(advice+" With govc logged in to "+login.VCenter.Server+", this shows the VM's disks:",
		govc(login.VCenter.Address(), "device.info", "-vm", string(vm.Ref), "disk-*").marked(harmless))
}

// outOfHostsReach finds a disk that is on a datastore which the node's host does not mount.
func (v *view) outOfHostsReach(e *explainedFailure) *seenCause {
	m := v.machineOf(e.Node)
	if m == nil {
		return nil
	}

	inventory, datastore := m.Login.Inventory.Value, m.Login.Search.Value.Found[e.DiskID()]
	host := inventory.Entities[m.VM.Host]

	// A datastore has another Ref in each datacenter that mounts it.
	mayBeIt := func(mounted evidence.Ref) bool {
		return !inventory.Readable(mounted) || inventory.Entities[mounted].URL == inventory.Entities[datastore].URL
	}

	if datastore == "" || !inventory.Readable(m.VM.Host) || slices.ContainsFunc(host.Datastores, mayBeIt) {
		return nil
	}

	fix := remedy("Mount the datastore on that host, or move the disk to one that all hosts mount. " +
		"Storage vMotion of a node takes its attached disks along.")

	return saw(fix, "its disk is on the datastore %s, which the node's host %s does not mount",
		inventory.NameOf(datastore), host.Name)
}

// missingFromVM finds a disk that was taken off the VM behind Kubernetes' back.
func (v *view) missingFromVM(e *explainedFailure) *seenCause {
	m, id := v.machineOf(e.Node), e.DiskID()
	if m == nil || id == "" || driver.IsFileVolume(id) || !m.Login.Holders.Seen {
		return nil
	}

	holders := m.Login.Holders.Value
	isItsVM := func(vm *evidence.DiskHolder) bool { return vm.Ref == m.VM.Ref }
	hasIt := slices.ContainsFunc(v.index().holdersByDisk[m.Login][id], isItsVM)
	isUnread := slices.ContainsFunc(holders.Unread, func(vm evidence.DiskHolder) bool { return vm.Ref == m.VM.Ref })

	for _, attachment := range v.attachmentsOf(e.PV) {
		if attachment.Spec.NodeName == e.Node && !hasIt && !isUnread {
			fix := remedy("Delete the VolumeAttachment, so that Kubernetes attaches the disk again:",
				kubectl("delete", "volumeattachment", attachment.Name))

			return saw(fix, "Kubernetes takes the disk for attached, but the VM %s does not have it", m.VM.Name)
		}
	}

	return nil
}

// heldByFinalizer finds a deleted PV that csi-attacher has not released, although nothing is attached.
func (v *view) heldByFinalizer(e *explainedFailure) *seenCause {
	isHeld := e.PV.DeletionTimestamp != nil && slices.Contains(e.PV.Finalizers, driver.AttacherFinalizer)
	if !isHeld || len(v.attachmentsOf(e.PV)) > 0 || v.isControllerDown() {
		return nil
	}

	return saw(remedy("Restart the controller, whose csi-attacher then removes it:",
		v.commandsFor(knownerror.RestartController, e.Failure)...),
		"it still has the finalizer %s, although it is attached nowhere", driver.AttacherFinalizer)
}

// largerThanAnyDatastore is only for an error that vCenter may have caused, since a thin disk can be made all the same.
func (v *view) largerThanAnyDatastore(e *explainedFailure) *seenCause {
	mayBeSpace := e.known == nil || e.known.Vague || slices.Contains(e.known.Checks, datastoreSpaceID)
	if e.Error == "" || !mayBeSpace || e.PVC.Spec.VolumeName != "" {
		return nil
	}

	var emptiest *evidence.Datastore

	for _, datastore := range v.datastoresFor(e.PVC) {
		if emptiest == nil || datastore.FreeBytes > emptiest.FreeBytes {
			emptiest = &datastore
		}
	}

	size := e.PVC.Spec.Resources.Requests.Storage()
	if emptiest == nil || emptiest.FreeBytes >= size.Value() {
		return nil
	}

	return saw(freeSpace(), "it asks for %s, and the emptiest datastore that it can use, %s, has %s free",
		size, emptiest.Name, gibibytes(emptiest.FreeBytes))
}

// datastoresFor returns the accessible ones on which a PVC's volume could be made, and perhaps a few more.
func (v *view) datastoresFor(pvc *corev1.PersistentVolumeClaim) []evidence.Datastore {
	class := ptr.Deref(v.liveClass(ptr.Deref(pvc.Spec.StorageClassName, "")), storagev1.StorageClass{})
	url := evidence.Parameter(class, evidence.DatastoreURLParameter)

	return slices.DeleteFunc(slices.Clone(v.index().shared), func(datastore evidence.Datastore) bool {
		return url != "" && url != datastore.URL
	})
}
