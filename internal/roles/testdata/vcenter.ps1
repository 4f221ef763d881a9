# Stands in for PowerCLI and a vCenter, runs roles.ps1, and prints each change that it is asked to make.

$ErrorActionPreference = 'Stop'

function New-Entity([string] $Type, [string] $Path, [string[]] $Held = @(), [object[]] $Permissions = @()) {
    [pscustomobject] @{ Type = $Type; Path = $Path; Held = $Held; Permissions = $Permissions }
}

function New-ReadOnly([string] $Principal, [bool] $Propagate) {
    [pscustomobject] @{ Principal = $Principal; Group = $false; RoleId = -2; Propagate = $Propagate }
}

$global:Entities = @(
    New-Entity Folder 'root' 'System.Read' (New-ReadOnly 'ALIAS\k8s' $true)
    New-Entity Datacenter 'DC'
    New-Entity Folder 'DC/vm/new' 'System.Read' (New-ReadOnly 'VSPHERE.LOCAL\someone' $false)
    New-Entity Folder 'DC/vm/inherits' 'System.Read', 'Alarm.Edit'
    New-Entity Folder 'DC/vm/stops' 'System.Read' (New-ReadOnly 'VSPHERE.LOCAL\k8s' $false)
    New-Entity Datastore 'DC/datastore/new' 'System.Read'
    New-Entity Datastore 'DC/datastore/has' 'System.Read', 'Datastore.FileManagement', 'Alarm.Edit'
)

class Authorization {
    [object[]] $RoleList = @(
        @{ RoleId = -2; Name = 'ReadOnly'; Privilege = 'System.Read' }
        @{ RoleId = 1; Name = 'CNS-DATASTORE'; Privilege = 'Datastore.Browse', 'Datastore.FileManagement' }
    )

    [void] UpdateViewData([string] $Property) {}

    [object] FetchUserPrivilegeOnEntities([object[]] $Entities, [string] $User) {
        return @{ Privileges = $Entities[0].Held }
    }

    [object[]] RetrieveEntityPermissions([object] $Entity, [bool] $Inherited) { return $Entity.Permissions }

    [int] AddAuthorizationRole([string] $Name, [string[]] $Privileges) {
        [Console]::WriteLine("add ${Name}: $Privileges")
        $this.RoleList += @{ RoleId = $this.RoleList.Count; Name = $Name; Privilege = $Privileges }

        return $this.RoleList[-1].RoleId
    }

    [void] SetEntityPermissions([object] $Entity, [object[]] $Permissions) {
        [object] $role = $this.RoleList | Where-Object { $_.RoleId -eq $Permissions[0].RoleId }
        [Console]::WriteLine("set $($Entity.Path): $($role.Name), propagate=$($Permissions[0].Propagate)")
    }
}

class SearchIndex {
    [object] FindByInventoryPath([string] $Path) { return $global:Entities | Where-Object { $_.Path -ceq $Path } }
}

function global:Get-View([object] $Server, [object] $Id, [string] $ViewType, [string] $Property) {
    if ($ViewType) { @{ Name = 'DC'; MoRef = $global:Entities[1] } } else { $Id }
}

function global:New-Object([string] $TypeName) { @{} }

[hashtable] $content = @{
    RootFolder = $global:Entities[0]
    SearchIndex = [SearchIndex]::new()
    AuthorizationManager = [Authorization]::new()
}
$global:DefaultVIServers = @(@{ Name = 'vc'; ExtensionData = @{ Content = $content } })

function Invoke-Roles([string[]] $Datastores) {
    [string[]] $folders = '/DC/vm/new', '/DC/vm/inherits', '/DC/vm/stops'

    try {
        ./roles.ps1 -K8S_VM_FOLDERS $folders -K8S_DATASTORES $Datastores 3>$null 6>$null
        [Console]::WriteLine("exit $LASTEXITCODE")
    } catch {
        [Console]::WriteLine($_.Exception.Message)
    }
}

Invoke-Roles @()
Invoke-Roles '/DC/vm/new'
Invoke-Roles '/DC/datastore/new', '/DC/datastore/has'
