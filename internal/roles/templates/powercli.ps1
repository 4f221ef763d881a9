# The script calls vCenter's API through Get-View. The cmdlets for permissions take names for wildcards, and cannot
# tell what an account may do through its groups.

$ErrorActionPreference = 'Stop'

# A Step is one role for one account on one object that has been found.
class Step {
    [object] $Authorization
    [string] $Account
    [string] $Role
    [bool] $MustPropagate
    [string] $Path
    [object] $Entity
}

function Find-Entity([object] $Connection, [object] $Content, [string] $Type, [string] $Path) {
    if ($Path -eq '/') {
        [object[]] $found = @($Content.RootFolder)
    } elseif ($Path.StartsWith('/')) {
        [object] $index = Get-View -Server $Connection -Id $Content.SearchIndex
        [object[]] $found = @($index.FindByInventoryPath($Path.Substring(1)))
    } else {
        [object[]] $datacenters = @(Get-View -Server $Connection -ViewType Datacenter -Property Name)
        [object[]] $found = @($datacenters | Where-Object { $_.Name -ceq $Path } | ForEach-Object { $_.MoRef })
    }

    $found = @($found | Where-Object { $_ -and $_.Type -eq $Type })
    if ($found.Count -ne 1) {
        throw "There is no single $Type at $Path. Nothing was changed."
    }

    # The folders right below a datacenter take no permissions, and have those of the datacenter.
    [object] $parent = (Get-View -Server $Connection -Id $found[0] -Property Parent).Parent
    [bool] $isBelowDatacenter = $parent -and $parent.Type -eq 'Datacenter'
    if ($isBelowDatacenter) { $parent } else { $found[0] }
}

# Get-Step finds the objects of one vCenter, and changes nothing.
function Get-Step([object] $Connection, [hashtable] $VCenter) {
    foreach ($name in $VCenter.Variables) {
        if (-not (Get-Variable -Name $name -ValueOnly)) {
            throw "$name is not set. The top of this script says what it holds. Nothing was changed."
        }
    }

    [object] $content = $Connection.ExtensionData.Content
    [object] $authorization = Get-View -Server $Connection -Id $content.AuthorizationManager

    foreach ($account in $VCenter.Accounts) {
        foreach ($grant in $account.Grants) {
            foreach ($path in @($grant.Paths) -ne 'none') {
                [Step] @{
                    Authorization = $authorization
                    Account = $account.Name
                    Role = $grant.Role
                    MustPropagate = $grant.Propagate
                    Path = $path
                    Entity = Find-Entity $Connection $content $grant.Type $path
                }
            }
        }
    }
}

function Test-Subset([string[]] $Some, [string[]] $All) {
    @($Some | Where-Object { $_ -and $All -notcontains $_ }).Count -eq 0
}

# Select-Assignable leaves out the privileges that vCenter adds to every role.
function Select-Assignable([string[]] $Privileges) {
    $Privileges | Where-Object { $_ -and $_ -notlike 'System.*' } | Sort-Object -Unique
}

# Get-UserName drops the domain, which vCenter may write by an alias.
function Get-UserName([string] $Principal) {
    if ($Principal.Contains('\')) { $Principal.Split('\')[1] } else { $Principal.Split('@')[0] }
}

# Get-Candidate lists the permissions on the object itself that may be what gives the account its privileges.
function Get-Candidate([Step] $Step, [string[]] $Held) {
    foreach ($permission in $Step.Authorization.RetrieveEntityPermissions($Step.Entity, $false)) {
        [object] $role = $Step.Authorization.RoleList | Where-Object { $_.RoleId -eq $permission.RoleId }
        [bool] $isNamesake = (Get-UserName $permission.Principal) -eq (Get-UserName $Step.Account)
        [bool] $mayApply = $permission.Group -or $isNamesake

        if ($mayApply -and (Test-Subset $role.Privilege $Held)) { $permission }
    }
}

# Get-RoleId returns a role with exactly these privileges, which it creates if need be. Others may use an existing role.
function Get-RoleId([Step] $Step, [string[]] $Privileges) {
    [int] $number = if (Test-Subset $Privileges $PrivilegesOf[$Step.Role]) { 1 } else { 2 }

    for (; ; $number++) {
        [string] $name = if ($number -eq 1) { $Step.Role } else { "$($Step.Role)-$number" }
        [object] $role = $Step.Authorization.RoleList | Where-Object { $_.Name -eq $name }

        if (-not $role) {
            Write-Host "created: the role $name with $Privileges"
            return $Step.Authorization.AddAuthorizationRole($name, $Privileges)
        }

        [string[]] $has = @(Select-Assignable $role.Privilege)
        if ("$has" -eq "$Privileges") { return $role.RoleId }
    }
}

# Invoke-Step returns false if it has skipped the grant. In vCenter, a new permission hides all that the account has on
# the object, and on those below if it propagates. So its role includes that.
function Invoke-Step([Step] $Step) {
    $Step.Authorization.UpdateViewData('RoleList')

    [string] $label = "$($Step.Account) on $($Step.Path)"
    [string[]] $needed = $PrivilegesOf[$Step.Role]
    [string[]] $held = @($Step.Authorization.FetchUserPrivilegeOnEntities(@($Step.Entity), $Step.Account).Privileges)

    [object[]] $candidates = @(Get-Candidate $Step $held)
    [bool] $isLeaf = $Step.Entity.Type -in 'VirtualMachine', 'Datastore'
    [bool] $mayStopHere = -not $isLeaf -and $candidates.Propagate -contains $false
    [bool] $mayPropagate = $candidates.Propagate -contains $true
    [bool] $isInDoubtBelow = $Step.MustPropagate -and $mayStopHere

    if ((Test-Subset $needed $held) -and -not $isInDoubtBelow) {
        Write-Host "kept: $label has all of $($Step.Role) already"
        return $true
    }

    [bool] $isAmbiguous = $mayStopHere -and $mayPropagate
    if ($isInDoubtBelow -or $isAmbiguous) {
        Write-Warning ("SKIPPED: $label needs $($Step.Role), but a permission there does not propagate, so the " +
            "objects below may inherit other rights. See that it has these there and below: $needed")
        return $false
    }

    # What reaches the objects below today must go on reaching them.
    [bool] $passesDown = -not $isLeaf -and -not $mayStopHere -and $held -contains 'System.Read'

    [object] $permission = New-Object -TypeName VMware.Vim.Permission
    $permission.Principal = $Step.Account
    $permission.Group = $false
    $permission.Propagate = $Step.MustPropagate -or $passesDown
    $permission.RoleId = Get-RoleId $Step @(Select-Assignable ($needed + $held))

    $Step.Authorization.SetEntityPermissions($Step.Entity, @($permission))
    Write-Host "granted: $($Step.Role) to $label ($($Step.Entity), propagate=$($permission.Propagate))"

    $true
}

[Step[]] $steps = @(
    foreach ($vcenter in $VCenters) {
        [object] $connection = $global:DefaultVIServers | Where-Object { $_.Name -eq $vcenter.Server } |
            Select-Object -First 1

        if ($connection) {
            Get-Step $connection $vcenter
        } else {
            Write-Warning "For the grants in $($vcenter.Server), connect to it by that name, and run this script."
        }
    }
)

if ($steps.Count -eq 0) {
    throw 'You are connected to no vCenter of this script. Nothing was changed.'
}

[bool[]] $outcomes = @($steps | ForEach-Object { Invoke-Step $_ })
if ($outcomes -contains $false) { exit 2 }

exit 0
